package cli

import (
	"errors"

	"github.com/tfshim/tfshim/internal/shim"
)

// doubtSchemasAfter has the next run fetch its schemas again if core has failed, since a stale one may be the cause.
func (e environment) doubtSchemasAfter(outcome error) {
	if code, _ := errors.AsType[exitCode](outcome); code == 1 {
		shim.DoubtSchemas(e.cache)
	}
}
