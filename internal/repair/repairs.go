package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// Repair is what one verb did in one call.
type Repair struct {
	Verb  *rules.Verb
	Paths []cty.Path
	// Kept are foreign values that state holds and that the plan leaves in place.
	Kept []cty.Path
}

// Repairs is what a pass did. A verb may stand in it several times.
type Repairs []Repair

func (r *Repairs) add(repair Repair) {
	if len(repair.Paths) > 0 {
		*r = append(*r, repair)
	}
}

// keep takes a pass's result: it adds the repairs, and returns the object.
func (r *Repairs) keep(object wire.Object, made Repairs) wire.Object {
	*r = append(*r, made...)
	return object
}

func (r Repairs) paths() []cty.Path {
	var paths []cty.Path
	for _, repair := range r {
		paths = append(paths, repair.Paths...)
	}
	return paths
}

// within leaves out the edits that a walk tried and did not keep.
func (r Repairs) within(changed []cty.Path) Repairs {
	names := map[string]bool{}
	for _, path := range changed {
		names[value.PathName(path)] = true
	}
	return slices.DeleteFunc(r, func(repair Repair) bool { return !names[value.PathName(repair.Paths[0])] })
}

// merged has each verb once, and paths that are fit to print.
func (c *call) merged(made Repairs) []Repair {
	var merged []Repair
	at := map[*rules.Verb]int{}
	for _, repair := range made {
		i, seen := at[repair.Verb]
		if !seen {
			i = len(merged)
			at[repair.Verb], merged = i, append(merged, Repair{Verb: repair.Verb})
		}
		merged[i].Paths = append(merged[i].Paths, c.showable(repair.Paths...)...)
		merged[i].Kept = append(merged[i].Kept, c.showable(repair.Kept...)...)
	}
	return merged
}

// showable cuts paths at a sensitive attribute and at a document, whose keys are part of a value.
func (c *call) showable(paths ...cty.Path) []cty.Path {
	var cut []cty.Path
	for _, path := range paths {
		path = c.Schema.Showable(path)
		for i := range path {
			if c.named(rules.Document, path[:i]) {
				path = path[:i]
				break
			}
		}
		cut = append(cut, path)
	}
	return cut
}
