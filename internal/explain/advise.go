package explain

import (
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// Advise is diagnose.Advise.
func Advise(provider string, fields schema.Object, request wire.Request, reply wire.Reply) *wire.Diagnostic {
	return diagnose.Advise(provider, fields, request, reply)
}
