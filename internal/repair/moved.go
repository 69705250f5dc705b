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

// claimMoved makes Terraform the owner of the moved keys that an update removes. It writes the prior object with
// those keys as the server has them, so if the update then fails, no value has changed.
func (c *call) claimMoved(request wire.Request) []wire.Diagnostic {
	if !c.removesMoved() {
		return nil
	}
	notClaimed := notSent("A key that leaves stringData stays on the server unless Terraform first takes it over in data. That failed, and no value was changed.")
	live, failures := c.readLive(request.Prior, request.Private)
	if live.IsNull() {
		return append(failures, notClaimed)
	}
	if _, stored := c.takeRemovedKeys(live, wire.Object{}); len(stored) == 0 {
		return nil
	}
	request.Planned, _ = c.takeRemovedKeys(request.Prior, live)
	reply, err := c.ask(request)
	if failures := failuresOf(wire.Apply, reply, err); failures != nil {
		return append(failures, notClaimed)
	}
	return nil
}

// unremovedMoved is the error for a result that still has a moved key which the update removed.
func (c *call) unremovedMoved(reply wire.Reply) []wire.Diagnostic {
	_, left := c.takeRemovedKeys(reply.State, wire.Object{})
	if len(left) == 0 || reply.Failed() {
		return nil
	}
	return []wire.Diagnostic{{Severity: wire.Error, Summary: "tfshim could not remove a key", Detail: fmt.Sprintf(
		"The server still has a key that this update removes, in %s, since another manager owns it too. Remove it there by hand, and apply again.", c.some(left.paths()))}}
}

func (c *call) removesMoved() bool {
	removes := false
	for _, verb := range c.byName[rules.Moved] {
		c.visit(c.request.Prior, edit{verbs: []*rules.Verb{verb}, beside: beside{config: c.request.Config}, mirrors: true}, func(holder walk.Site) {
			removes = removes || len(removedKeys(verb, holder)) > 0
		})
	}
	return removes
}

// removedKeys returns those that the user had written, and now sets in neither map.
func removedKeys(verb *rules.Verb, holder walk.Site) []string {
	written, stored := entriesAt(holder.Config(), verb.Written), entriesAt(holder.Config(), verb.Stored)
	return slices.DeleteFunc(slices.Collect(maps.Keys(entriesAt(holder.PriorConfig(), verb.Written))), func(key string) bool {
		return !written[key].IsNull() || !stored[key].IsNull()
	})
}

func entriesAt(object cty.Value, name string) map[string]cty.Value {
	return value.Entries(value.Entries(object)[name])
}

// takeRemovedKeys gives the stored map what the source has for each removed key, which may be nothing.
func (c *call) takeRemovedKeys(subject, source wire.Object) (wire.Object, Repairs) {
	var made Repairs
	for _, verb := range c.byName[rules.Moved] {
		take := func(holder walk.Site) walk.Change {
			before := entriesAt(holder.Value, verb.Stored)
			stored := withEntriesOf(before, entriesAt(holder.Source(), verb.Stored), removedKeys(verb, holder))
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
		}
		subject = made.keep(c.edit(subject, edit{verbs: []*rules.Verb{verb}, beside: beside{source: source, config: c.request.Config}, mirrors: true, at: take}))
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
