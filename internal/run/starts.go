package run

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfshim/tfshim/internal/parent"
	"github.com/tfshim/tfshim/internal/settings"
)

// PluginNeedsUpstream reports whether the core that has started this plugin will call on the provider itself.
// Outside `run` there is no place to count core's processes, and the answer is false.
func PluginNeedsUpstream(env settings.Settings, address string) bool {
	args, _ := parent.Args()
	core, identified := parent.Identity(os.Getppid())
	return identified && needsUpstream(parseInvocation(args), env.User.Getenv(varSession), core, address)
}

// needsUpstream counts the processes in a folder. Core asks its first process of a provider for the schemas alone, which the cache
// may hold. In these commands it starts each later one for a walk. `console`, for one, starts a process that it may never call.
func needsUpstream(call invocation, folder, core, address string) bool {
	walks := slices.ContainsFunc([]string{"validate", "plan", "apply", "destroy", "refresh"}, func(name string) bool { return call.is(name) })
	if !walks || folder == "" {
		return false
	}
	// An address is not fit for a file's name.
	started := filepath.Join(folder, fmt.Sprintf("started-%s-%.8x", core, sha256.Sum256([]byte(address))))
	return errors.Is(os.Mkdir(started, 0o700), fs.ErrExist)
}
