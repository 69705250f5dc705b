package run

import (
	"errors"

	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/shim"
)

// doubtSchemasAfter has the next run fetch its schemas again if core has failed, since a stale one may be the cause.
func doubtSchemasAfter(env settings.Settings, outcome error) {
	if code, _ := errors.AsType[ExitCode](outcome); code == 1 {
		shim.DoubtSchemas(env.Cache)
	}
}
