package install

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/workdir"
)

// User holds the variables that decide where core looks for a user's settings.
type User struct {
	Home string
	// ConfigFile is TF_CLI_CONFIG_FILE, or its older name TERRAFORM_CONFIG.
	ConfigFile string
	// AppData is APPDATA, on Windows.
	AppData                    string
	XDGConfigHome, XDGDataHome string
	// Getenv looks up the variables that the CLI config may name.
	Getenv func(name string) string
}

// overrideDir returns the folder that core takes an override's text for. Terraform expands variables in it.
func (u User) overrideDir(core workdir.Core, project workdir.Project, written string) string {
	if core == workdir.Terraform && u.Getenv != nil {
		written = os.Expand(written, u.Getenv)
	}
	return disk.Under(project.Dir, written)
}

// wouldExpand says whether Terraform would misread a path as an override. It has no way to escape a "$" there.
func wouldExpand(core workdir.Core, path string) bool {
	return core == workdir.Terraform && os.Expand(path, func(string) string { return "" }) != path
}

// mainConfig returns the file that core reads first. It may not exist.
func (u User) mainConfig(core workdir.Core) string {
	terraformrc, tofurc := filepath.Join(u.Home, ".terraformrc"), filepath.Join(u.Home, ".tofurc")
	if runtime.GOOS == "windows" {
		terraformrc, tofurc = filepath.Join(u.AppData, "terraform.rc"), filepath.Join(u.AppData, "tofu.rc")
	}
	switch {
	case u.ConfigFile != "":
		return u.ConfigFile
	case core == workdir.Terraform, !disk.Exists(tofurc) && disk.Exists(terraformrc):
		return terraformrc
	case !disk.Exists(tofurc) && u.XDGConfigHome != "" && runtime.GOOS != "windows":
		return filepath.Join(u.XDGConfigHome, "opentofu", "tofurc")
	}
	return tofurc
}

func (u User) configDir(core workdir.Core) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(u.AppData, "terraform.d")
	}
	dir := filepath.Join(u.Home, ".terraform.d")
	if core == workdir.OpenTofu && u.XDGConfigHome != "" && !disk.Exists(dir) {
		return filepath.Join(u.XDGConfigHome, "opentofu")
	}
	return dir
}

// configPaths lists the config files that exist, in the order in which core reads them.
func (u User) configPaths(core workdir.Core) []string {
	// With no home, the paths would be relative, and a project could pass its files off as the user's.
	if u.ConfigFile == "" && u.Home == "" && runtime.GOOS != "windows" {
		return nil
	}
	var paths []string
	if main := u.mainConfig(core); disk.Exists(main) {
		paths = append(paths, main)
	}
	if u.ConfigFile != "" {
		return paths
	}
	entries, _ := os.ReadDir(u.configDir(core))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".tfrc") || strings.HasSuffix(entry.Name(), ".tfrc.json") {
			paths = append(paths, filepath.Join(u.configDir(core), entry.Name()))
		}
	}
	return paths
}

// impliedMirrors lists the user's and the system's folders in which core looks for providers
// as long as no provider_installation block exists.
func (u User) impliedMirrors(core workdir.Core) []string {
	dirs := []string{filepath.Join(u.configDir(workdir.Terraform), "plugins")}
	if core == workdir.OpenTofu && u.XDGDataHome != "" {
		dirs = append(dirs, filepath.Join(u.XDGDataHome, "opentofu", "plugins"))
	}
	switch runtime.GOOS {
	case "windows":
		return append(dirs, filepath.Join(u.AppData, "HashiCorp", "Terraform", "plugins"))
	case "darwin":
		const support = "/Library/Application Support/io.terraform/plugins"
		return append(dirs, u.Home+support, support)
	}
	dataHome := u.XDGDataHome
	if dataHome == "" {
		dataHome = filepath.Join(u.Home, ".local", "share")
	}
	return append(dirs, filepath.Join(dataHome, "terraform", "plugins"), "/usr/local/share/terraform/plugins", "/usr/share/terraform/plugins")
}
