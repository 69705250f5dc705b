package repair

import (
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// readBack makes the Read of read_back, if the result has an unknown that the verb names and no other fault.
func (c *call) readBack(applying normalize.Applying, reply wire.Reply) (wire.Reply, normalize.Result) {
	result := c.view(reply.State)
	// Some versions of the Framework report the unknown themselves, in core's words.
	diagnostics := slices.DeleteFunc(slices.Clone(reply.Diagnostics), func(d wire.Diagnostic) bool {
		return d.Summary == string(contract.InvalidResult) &&
			slices.ContainsFunc(c.engine.Verbs(normalize.ReadBack), func(verb *normalize.Verb) bool { return verb.Covers(d.Attribute) })
	})
	if len(applying.ReadBack(result, c.view(wire.Object{})).Repairs) == 0 || wire.HasError(diagnostics) {
		return reply, normalize.Result{Object: result}
	}
	c.request, reply.Diagnostics = c.request.After(reply), diagnostics
	live, failures := c.readLive(result.Known(), reply.Private)
	if live.IsNull() {
		reply = withDiagnostics(reply, notReadBack(failures))
	}
	return reply, applying.ReadBack(result, live)
}

// notReadBack is a warning: an error would make core taint a resource that was made correctly.
func notReadBack(failures []wire.Diagnostic) wire.Diagnostic {
	cause := "The Read did not find the resource."
	if len(failures) > 0 {
		cause = "The Read failed:\n" + inUpstreamsWords(failures)
	}
	return warning("tfshim could not read this resource back", "The values that the provider left unknown are null until the next refresh. "+cause)
}
