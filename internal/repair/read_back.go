package repair

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
)

// readBack is the verb read_back.
func (c *call) readBack(reply wire.Reply) (wire.Reply, Repairs) {
	verbs := c.verbs(rules.ReadBack)
	if len(verbs) == 0 || !reply.State.HasUnknown() {
		return reply, nil
	}
	// Some versions of the Framework report the unknown themselves, in core's words.
	diagnostics := slices.DeleteFunc(slices.Clone(reply.Diagnostics), func(d wire.Diagnostic) bool {
		return d.Summary == string(contract.InvalidResult) && covered(verbs, d.Attribute)
	})
	fill := func(live wire.Object) (wire.Object, Repairs) {
		return c.edit(reply.State, edit{verbs: verbs, beside: beside{source: live}, pairing: c.pairing(likely), at: fillUnknowns})
	}
	if _, named := fill(wire.Object{}); len(named) == 0 || wire.HasError(diagnostics) {
		return reply, nil
	}

	c.request = c.request.After(reply)
	live, failures := c.readLive(c.withoutUnknowns(reply.State), reply.Private)
	state, made := fill(live)
	reply.State, reply.Diagnostics = state, diagnostics
	if live.IsNull() {
		return withDiagnostics(reply, notReadBack(failures)), made
	}
	return reply, made
}

func covered(verbs []*rules.Verb, path cty.Path) bool {
	return slices.ContainsFunc(verbs, func(verb *rules.Verb) bool {
		return slices.ContainsFunc(verb.Paths, func(p rules.Path) bool { return p.Covers(path) })
	})
}

// withoutUnknowns makes a result fit to be the state in a Read.
func (c *call) withoutUnknowns(state wire.Object) wire.Object {
	for name := range c.Schema {
		if v := c.get(state, name); c.err == nil && !v.IsWhollyKnown() {
			state = c.with(state, name, cty.UnknownAsNull(v))
		}
	}
	return state
}

// notReadBack is a warning: an error would make core taint a resource that was made correctly.
func notReadBack(failures []wire.Diagnostic) wire.Diagnostic {
	causes := []string{"The Read did not find the resource."}
	if len(failures) > 0 {
		causes = []string{"The Read failed:"}
	}
	for _, d := range failures {
		causes = append(causes, strings.TrimSuffix(d.Summary+": "+d.Detail, ": "))
	}
	return wire.Diagnostic{
		Severity: wire.Warning, Summary: "tfshim could not read this resource back",
		Detail: "The values that the provider left unknown are null until the next refresh. " + strings.Join(causes, "\n"),
	}
}
