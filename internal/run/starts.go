package run

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfshim/tfshim/internal/settings"
)

// NeedsUpstream reports whether core will call on the provider itself.
// Outside `run` there is no place to count core's processes, and the answer is false.
func (c Core) NeedsUpstream(env settings.Settings, address string) bool {
	return c.identified && needsUpstream(c.call, env.User.Getenv(varSession), c.identity, address)
}

// needsUpstream counts the processes in a folder. Core asks its first process of a provider for the schemas alone, which the cache
// may hold. In these commands it starts each later one for a walk. `console`, for one, starts a process that it may never call.
func needsUpstream(call invocation, folder, core, address string) bool {
	if !call.isOneOf("validate", "plan", "apply", "destroy", "refresh") || folder == "" {
		return false
	}
	// An address is not fit for a file's name.
	started := filepath.Join(folder, fmt.Sprintf("started-%s-%.8x", core, sha256.Sum256([]byte(address))))
	return errors.Is(os.Mkdir(started, 0o700), fs.ErrExist)
}
