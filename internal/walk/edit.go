package walk

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Editor says what to do at and around the places that patterns name. Only At is required.
type Editor struct {
	// At edits a named place. The walk goes on below it only through the Stop.
	At func(Site, Stop) Change
	// Enter can keep the walk out of a container on the way.
	Enter func(Site) bool
	// Unknown can edit an unknown that is on the way.
	Unknown func(Site) Change
	// Grow can allow a map or an object that is null in the value to be made, in the shape of the model,
	// when At puts something in it. A map that directly holds the named places is then made; any other container
	// only if it comes out equal to the model, so that what was removed for other reasons stays removed.
	Grow func(Site) bool
	// Prune gives a map or an object that the edit has emptied the model's spelling: null, absent or empty.
	Prune bool
	// Vanishes, with Prune, can take an emptied map or object for none where the model has something in it.
	Vanishes func(Site) bool
}

// Stop is a walk at a named place.
type Stop struct {
	Trail
	editor *Editor
}

// Edit applies editor to the places below root that the patterns name, in one walk.
func Edit(root Site, editor Editor, patterns ...Pattern) Change {
	return Stop{Start(patterns...), &editor}.Below(root)
}

// Below goes on inside the site, for the patterns that have not ended.
func (s Stop) Below(site Site) Change {
	switch {
	case !s.GoesOn():
		return Change{}
	case site.Value.IsKnown():
		return site.Inside(s.below)
	case s.editor.Unknown != nil:
		return s.editor.Unknown(site)
	default:
		return Change{}
	}
}

func (s Stop) below(site Site) Change {
	if s.editor.Enter != nil && !s.editor.Enter(site) {
		return Change{}
	}
	follow := s.follower()
	route := func(next cty.PathStep) func(Site) Change {
		if below := follow(next); below.GoesOn() || len(below.Named) > 0 {
			return Stop{below, s.editor}.edit
		}
		return nil
	}
	if site.Value.IsNull() {
		return s.grow(site, route)
	}
	change := site.editChildren(route)
	prunes := s.editor.Prune && len(site.Path) > 0
	if prunes && change.Made() && value.IsHollow(change.Value) {
		change.Value = s.pruned(site, change.Value)
	}
	return change
}

// pruned returns the spelling for a map or an object that an edit has emptied.
func (s Stop) pruned(site Site, emptied cty.Value) cty.Value {
	model := site.Model()
	isDynamicMap := emptied.Type().IsMapType() && site.Declared == cty.DynamicPseudoType
	if isDynamicMap && !model.IsKnown() && site.Config().IsNull() {
		model = cty.NullVal(emptied.Type())
	}
	if model.IsNull() || value.IsHollow(model) {
		if fitted, ok := site.fit(model); ok {
			return fitted
		}
	} else if s.editor.Vanishes != nil && s.editor.Vanishes(site) {
		return site.None()
	}
	return emptied
}

// Into goes on at one child of the place.
func (s Stop) Into(child Site) Change {
	return Stop{s.Follow(child.Path[len(child.Path)-1]), s.editor}.edit(child)
}

func (s Stop) edit(site Site) Change {
	if len(s.Named) > 0 {
		return s.editor.At(site, s)
	}
	return s.Below(site)
}

func (s Stop) grow(site Site, route router) Change {
	hasShape := len(site.Path) > 0 && value.IsKeyed(site.Model())
	if !hasShape || s.editor.Grow == nil || !s.editor.Grow(site) {
		return Change{}
	}
	model, ok := site.fit(site.Model())
	if !ok {
		return Change{}
	}
	site.Value = site.rebuildKeyed(model.Type(), map[string]cty.Value{})
	change := site.editChildren(route)
	// The strings of such a map may be documents, with the named places further down.
	direct := model.Type().Equals(cty.Map(cty.String)) || slices.ContainsFunc(change.Paths, func(path cty.Path) bool { return len(path) == len(site.Path)+1 })
	isMap := direct && !site.Declared.IsObjectType()
	if change.Made() && (isMap || change.Value.RawEquals(model)) {
		return change
	}
	return Change{}
}
