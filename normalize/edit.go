package normalize

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Editor says what to do at and around the places that a pattern names. Only At is required.
// Where a site has no other values, the first of them counts as absent.
type Editor struct {
	// At edits a named place. The walk does not go on below it.
	At func(Site) Change
	// Enter can keep the walk out of a container on the way.
	Enter func(Site) bool
	// Grow can allow a map or an object that is null in the value to be made, in the shape of the first other value,
	// when At puts something in it. A map that directly holds the named places is then made; any other container
	// only if it comes out equal to the other value's, so that what was removed for other reasons stays removed.
	Grow func(Site) bool
	// Prune gives a map or an object that the edit has emptied the first other value's spelling: null, absent or empty.
	Prune bool
}

// Edit applies editor to the places below root that the pattern names.
func (p Pattern) Edit(root Site, editor Editor) Change {
	asking := func(test func(Site) bool) func(walk.Site) bool {
		if test == nil {
			return nil
		}
		return func(site walk.Site) bool { return test(root.outer(site)) }
	}
	seen := marks{}
	at := seen.editing(root, editor.At)
	return seen.restore(walk.Edit(seen.inner(root), walk.Editor{
		At:    func(site walk.Site, _ walk.Stop) walk.Change { return at(site) },
		Enter: asking(editor.Enter), Grow: asking(editor.Grow), Prune: editor.Prune,
	}, p.pattern))
}

// byContent pairs items without a schema: by index in lists of one length, and else with Pair.
type byContent struct{ spell func(cty.Value) string }

func (b byContent) Rows(list walk.Site) []*walk.Row {
	items := value.Items(list.Value)
	rows := make([]*walk.Row, len(items))
	for i, item := range items {
		rows[i] = &walk.Row{Own: walk.Item{Index: i, Value: item}, Others: make([]walk.Item, len(list.Others))}
	}
	for n, other := range list.Others {
		candidates := value.Items(other)
		if len(candidates) == len(items) && value.IsOrdered(list.Value) && value.IsOrdered(other) {
			for i, candidate := range candidates {
				rows[i].Others[n] = walk.Item{Index: i, Value: candidate}
			}
			continue
		}
		for i, j := range Pair(items, candidates, b.spell) {
			if j >= 0 {
				rows[i].Others[n] = walk.Item{Index: j, Value: candidates[j]}
			}
		}
	}
	return rows
}

// Doubt is never called, since these rows have no rivals.
func (byContent) Doubt(walk.Site, *walk.Row) {}
