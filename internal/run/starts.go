package run

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfshim/tfshim/internal/parent"
	"github.com/tfshim/tfshim/internal/settings"
)

// PluginNeedsUpstream reports whether the core that has started this plugin will surely call on the provider itself.
// Core asks its first process of a provider for the schemas alone, which the cache may hold, and starts each later one
// for a walk. Outside `run` there is no place to count the processes, and the answer is false.
func PluginNeedsUpstream(env settings.Settings, address string) bool {
	folder := env.User.Getenv(varSession)
	core, identified := parent.Identity(os.Getppid())
	if folder == "" || !identified {
		return false
	}
	// An address is not fit for a file's name.
	started := filepath.Join(folder, fmt.Sprintf("started-%s-%.8x", core, sha256.Sum256([]byte(address))))
	return errors.Is(os.Mkdir(started, 0o700), fs.ErrExist)
}
