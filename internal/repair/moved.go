package repair

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// The API server moves a Secret's stringData into data, where no manager owns it, so leaving a key out of stringData
// removes nothing. To remove it, Terraform must first come to own it in data, and then leave it out.

// writeAndRemoveMoved is write, with one more before it where the update removes a key that the server has moved.
func (c *call) writeAndRemoveMoved(request wire.Request) (wire.Reply, error) {
	claiming := request
	var claimed Repairs
	if claiming.Planned, claimed = c.setRemovedKeys(request.Planned, cty.StringVal("")); len(claimed) == 0 {
		return c.write(request)
	}
	if reply, err := c.write(claiming); err != nil || reply.Failed() {
		return reply, err
	}
	request.Planned, _ = c.setRemovedKeys(request.Planned, cty.NilVal)
	reply, err := c.write(request)
	if _, left := c.setRemovedKeys(reply.State, cty.NilVal); len(left) > 0 && !reply.Failed() {
		reply = withDiagnostics(reply, wire.Diagnostic{Severity: wire.Error, Summary: "tfshim could not remove a key", Detail: fmt.Sprintf(
			"The server still has a key that this update removes, in %s, since another manager owns it too. Remove it there by hand, and apply again.", c.some(left.paths()))})
	}
	return reply, err
}

// setRemovedKeys gives a value, or none, to the stored keys that the user had written and now sets in neither map.
func (c *call) setRemovedKeys(subject wire.Object, to cty.Value) (wire.Object, Repairs) {
	var made Repairs
	for _, verb := range c.byName[rules.Moved] {
		subject = made.keep(c.edit(subject, edit{verbs: []*rules.Verb{verb}, beside: beside{config: c.request.Config}, mirrors: true, at: func(holder walk.Site) walk.Change {
			entries := func(v cty.Value, name string) map[string]cty.Value { return value.Entries(value.Entries(v)[name]) }
			written, set := entries(holder.Config(), verb.Written), entries(holder.Config(), verb.Stored)
			before := entries(holder.Value, verb.Stored)
			stored := map[string]cty.Value{}
			maps.Copy(stored, before)
			for key := range entries(holder.PriorConfig(), verb.Written) {
				if written[key].IsNull() && set[key].IsNull() {
					stored[key] = to
				}
			}
			maps.DeleteFunc(stored, func(_ string, v cty.Value) bool { return v == cty.NilVal })
			return holder.Children(func(site walk.Site) walk.Change {
				switch name, _ := value.StepKey(site.Path[len(site.Path)-1]); {
				case name != verb.Stored || maps.EqualFunc(stored, before, value.Identical):
					return walk.Change{}
				case len(stored) == 0:
					return site.Set(cty.NullVal(cty.Map(cty.String)))
				default:
					return site.Set(cty.MapVal(stored))
				}
			})
		}}))
	}
	return subject, made
}

// isMoved reports whether a path is in a map whose keys the server moves.
func (c *call) isMoved(path cty.Path) bool {
	return slices.ContainsFunc(c.byName[rules.Moved], func(verb *rules.Verb) bool {
		for i, step := range path {
			if name, _ := value.StepKey(step); name == verb.Written && c.named(rules.Moved, path[:i]) {
				return true
			}
		}
		return false
	})
}
