package shim

import (
	"errors"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/report"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// report notes what fired, for the trace too. A report that cannot be written is worth one warning, and never an error.
func (x *exchange) report(_ schema.Object, request wire.Request, outcome repair.Outcome) []wire.Diagnostic {
	x.record.Matched, x.record.Repairs = outcome.Matched, outcome.Repairs
	line := func(verb *rules.Verb) report.Repair {
		return report.Repair{Rule: verb.Origin, Verb: string(verb.Name), Provider: x.Provider, Type: request.Type}
	}
	var failures []error
	for _, rule := range outcome.Matched {
		for _, verb := range rule.Verbs {
			failures = append(failures, x.Log.Matched(line(verb)))
		}
	}
	for _, done := range outcome.Repairs {
		fired := line(done.Verb)
		fired.RPC, fired.Paths, fired.Kept = string(x.rpc), value.PathNames(done.Paths), value.PathNames(done.Kept)
		failures = append(failures, x.Log.Fired(fired))
	}
	if err := errors.Join(failures...); err != nil && !x.toldOfReport.Swap(true) {
		return []wire.Diagnostic{{Severity: wire.Warning, Summary: "tfshim could not write its report", Detail: "The repairs are made all the same. " + err.Error()}}
	}
	return nil
}
