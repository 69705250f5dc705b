package diagnose

import (
	"fmt"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// read_again is shown and never drafted, since only the server can tell a read that came too early from a write that was lost.

// ReadAgain shows the rule for a type whose writes return nothing. id is the rule's id as HCL, or "" if its form is not known.
// fields is nil where the schema is not at hand.
func ReadAgain(typeName string, fields schema.Object, id string) string {
	advice := fmt.Sprintf("If it is there, add this to the rule for %s: read_again {}", typeName)
	switch {
	case fields != nil && fields[normalize.IDAttribute] == nil:
		return advice
	case id != "":
		return advice + " and id = " + id
	default:
		return advice + ` and the provider's id for the object, as an import takes it, such as id = "${project}/${name}"`
	}
}

// withoutResult returns the Framework's own error for a write that returned nothing, or nil.
func withoutResult(apply wire.Messages) *Failure {
	for _, d := range apply.Reply.Diagnostics {
		if repair.SaysNoResult(d.Summary) {
			return &Failure{Verdict: contract.Verdict{Failure: contract.Failure(d.Summary), Violations: []contract.Violation{{Kind: contract.ObjectAbsent}}}, Stage: Applying}
		}
	}
	return nil
}

// ifStale adds to the warning of a lost write the rule for a result that still has the value from before the update.
func ifStale(f *Failure, d Difference) string {
	if f.Stage != Applying || len(d.Edited) == 0 || !value.Same(d.Held, d.After) {
		return ""
	}
	return " The result has the value from before the update. If the server holds your value by now, the provider read too early, so add: read_again {}."
}
