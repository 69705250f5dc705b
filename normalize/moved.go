package normalize

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Moved is the fact that the server moves the keys of one map into another. The API server moves a Secret's stringData
// into data, where no manager owns it, so leaving a key out of stringData removes nothing. To remove the key, Terraform
// must first come to own it in data, and then leave it out.
const Moved Name = "moved"

func movedKind() Kind {
	return factKind(Moved, Argument{Name: "written", Type: TextArgument}, Argument{Name: "stored", Type: TextArgument})
}

func (v *Verb) writtenMap() string { return v.Settings["written"].Text }
func (v *Verb) storedMap() string  { return v.Settings["stored"].Text }

// RemovesMoved reports whether the update removes a moved key, and so needs a plain Read for Claim.
func (a Applying) RemovesMoved() bool {
	removes := false
	for _, verb := range a.c.byName[Moved] {
		sight := sight{views: views{walk.Prior: a.c.Prior, walk.Config: a.c.Config}, subject: walk.Prior, mirrors: true}
		a.c.visit(edit{verbs: []*Verb{verb}, sight: sight}, func(holder walk.Site) { removes = removes || len(verb.removedKeys(holder)) > 0 })
	}
	return removes
}

// Claim returns the plan of a first write, which makes Terraform the owner of the moved keys that the update removes.
// It is the prior object with those keys as the server has them, so if the update then fails, no value has changed.
// It returns false if the server has none of those keys.
func (a Applying) Claim(write Request, live Object) (Object, bool) {
	return a.c.takeRemovedKeys(view{walk.Written, write.Prior}, live).Object, len(a.StillStored(live)) > 0
}

// StillStored notes the moved keys that the update removes and that a state still has.
func (a Applying) StillStored(state Object) []Note {
	return noteOf(StillStored, a.c.takeRemovedKeys(view{walk.Result, state}, Object{}).Repairs)
}

// removedKeys returns those that the user had written, and now sets in neither map.
func (v *Verb) removedKeys(holder walk.Site) []string {
	written, stored := entriesAt(holder.Config(), v.writtenMap()), entriesAt(holder.Config(), v.storedMap())
	return those(slices.Collect(maps.Keys(entriesAt(holder.LastConfig(), v.writtenMap()))), func(key string) bool {
		return written[key].IsNull() && stored[key].IsNull()
	})
}

func entriesAt(object cty.Value, name string) map[string]cty.Value {
	return value.Entries(value.Entries(object)[name])
}

// takeRemovedKeys gives the stored map what live has for each removed key, which may be nothing.
func (c *change) takeRemovedKeys(subject view, live Object) edited {
	done := unedited(subject.object)
	for _, verb := range c.byName[Moved] {
		take := func(holder walk.Site) walk.Change {
			before := entriesAt(holder.Value, verb.storedMap())
			stored := withEntriesOf(before, entriesAt(holder.Model(), verb.storedMap()), verb.removedKeys(holder))
			return holder.Children(func(site walk.Site) walk.Change {
				switch name, _ := value.StepKey(site.Path[len(site.Path)-1]); {
				case name != verb.storedMap() || maps.EqualFunc(stored, before, value.Identical):
					return walk.Change{}
				case len(stored) == 0:
					return site.Set(cty.NullVal(cty.Map(cty.String)))
				default:
					return site.Set(cty.MapVal(stored))
				}
			})
		}
		all := views{walk.Live: live, walk.Config: c.Config}.with(view{subject.name, done.Object})
		done.add(c.edit(edit{verbs: []*Verb{verb}, sight: sight{views: all, subject: subject.name, model: walk.Live, mirrors: true}, at: take}))
	}
	return done
}

// isMoved reports whether a path is in a map whose keys the server moves.
func (r *Resource) isMoved(path cty.Path) bool {
	return slices.ContainsFunc(r.byName[Moved], func(verb *Verb) bool {
		for i, step := range path {
			if name, _ := value.StepKey(step); name == verb.writtenMap() && verb.names(path[:i]) {
				return true
			}
		}
		return false
	})
}
