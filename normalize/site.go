package normalize

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/walk"
)

// Site is one place in the value being edited, beside the same place in other values.
// cty.NilVal stands for a key or an item that is not there.
//
// Values may be marked. Edits see them unmarked, and a changed value as a whole carries the marks of all that went into it.
type Site struct {
	// Path never holds a value: the step to an item of a set has an unknown key.
	Path cty.Path
	// Declared is the type that a new value must have here. It is cty.DynamicPseudoType where any will do.
	Declared cty.Type
	Value    cty.Value
	// Others are unknown here when they are unknown further up.
	Others []cty.Value
	// Spell is passed to Pair for the sets and lists below. It may be nil.
	Spell func(primitive cty.Value) string
}

// Change is the outcome of an edit. The zero Change leaves the value as it is.
type Change struct {
	Value cty.Value
	// Paths are the places that were set.
	Paths []cty.Path
}

// Made reports whether anything changed.
func (c Change) Made() bool { return len(c.Paths) > 0 }

// Set puts v here; cty.NilVal removes the key, or makes it null where the type has no room for that.
// It makes no change if v is here already or cannot have the declared type.
func (s Site) Set(v cty.Value) Change {
	seen := marks{}
	return seen.restore(seen.inner(s).Set(seen.strip(v)))
}

// SetItems replaces the items of the list, set or tuple here. Where there is none, it makes one of like's kind.
func (s Site) SetItems(items []cty.Value, like cty.Type) Change {
	seen := marks{}
	return seen.restore(seen.inner(s).SetItems(seen.stripAll(items), like))
}

// Children applies edit to each key or item of the value here. Keys that only other values have are visited too,
// where the type allows them. Items are neither added nor removed.
func (s Site) Children(edit func(Site) Change) Change {
	seen := marks{}
	return seen.restore(seen.inner(s).Children(seen.editing(s, edit)))
}

// outer returns the site that a walk from s has come to.
func (s Site) outer(site walk.Site) Site {
	return Site{site.Path, site.Declared, site.Value, site.Others, s.Spell}
}
