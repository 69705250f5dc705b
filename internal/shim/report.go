package shim

import (
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// report notes what fired, for the trace too. A report that cannot be written is worth one warning, and never an error.
func (x *exchange) report(fields schema.Object, request wire.Request, outcome repair.Outcome) []wire.Diagnostic {
	x.record.Matched, x.record.Repairs = outcome.Matched, outcome.Repairs
	if err := x.Log.Record(fields, request, outcome); err != nil && !x.toldOfReport.Swap(true) {
		return []wire.Diagnostic{{Severity: wire.Warning, Summary: "tfshim could not write its report", Detail: "The repairs are made all the same. " + err.Error()}}
	}
	return nil
}
