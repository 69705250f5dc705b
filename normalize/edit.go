package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Editor says what to do at and around the places that a pattern names. Only At is required.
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
	return p.editBelow(p.start(), root, editor)
}

func (p Pattern) editBelow(at cursor, site Site, editor Editor) Change {
	if !site.Value.IsKnown() || editor.Enter != nil && !editor.Enter(site) {
		return Change{}
	}
	wanted := func(next cty.PathStep) bool { return p.follow(at, next) != 0 }
	edit := func(child Site) Change {
		next := p.follow(at, child.Path[len(child.Path)-1])
		if p.ends(next) {
			return editor.At(child)
		}
		return p.editBelow(next, child, editor)
	}
	if site.Value.IsNull() {
		return grow(site, editor, wanted, edit)
	}
	change := site.editChildren(wanted, edit)
	if editor.Prune && change.Made() && len(site.Path) > 0 && hollow(change.Value) {
		if other := site.Others[0]; other.IsNull() || hollow(other) {
			if pruned, ok := site.fit(other); ok {
				change.Value = pruned
			}
		}
	}
	return change
}

func grow(site Site, editor Editor, wanted func(cty.PathStep) bool, edit func(Site) Change) Change {
	if editor.Grow == nil || len(site.Path) == 0 || !value.IsKeyed(site.Others[0]) || !editor.Grow(site) {
		return Change{}
	}
	model, ok := site.fit(site.Others[0])
	if !ok {
		return Change{}
	}
	site.Value = site.rebuildKeyed(model.Type(), map[string]cty.Value{})
	change := site.editChildren(wanted, edit)
	direct := slices.ContainsFunc(change.Paths, func(path cty.Path) bool { return len(path) == len(site.Path)+1 })
	if change.Made() && (direct && !site.Declared.IsObjectType() || change.Value.RawEquals(model)) {
		return change
	}
	return Change{}
}

// hollow reports whether v is a map or an object that holds nothing but nulls.
func hollow(v cty.Value) bool {
	return value.IsKeyed(v) && !slices.ContainsFunc(v.AsValueSlice(), func(child cty.Value) bool { return !child.IsNull() })
}
