package install

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/workdir"
)

// linkPlugin makes root/ADDRESS/terraform-provider-TYPE start the shim, and returns its folder.
// Core tells a plugin nothing but its own path, so the path carries the address.
func linkPlugin(root, address, shim string) (string, error) {
	dir := filepath.Join(root, address)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return dir, linkShim(dir, workdir.PluginPrefix+workdir.TypeOf(address), shim)
}

// linkShim makes or renews a program in dir that is the shim under another name.
func linkShim(dir, name, shim string) error {
	link, fresh := filepath.Join(dir, name), filepath.Join(dir, "new")
	_ = os.Remove(fresh)
	err := os.Symlink(shim, fresh)
	if runtime.GOOS == "windows" {
		link += ".exe"
		// Symbolic links need a privilege there.
		if err != nil {
			err = disk.Copy(shim, fresh)
		}
	}
	if err != nil {
		return err
	}
	return os.Rename(fresh, link)
}
