// Package walk names places in cty values with path patterns, and edits a value at those places, beside other views
// of the same resource. Nothing here changes its arguments, and values are unmarked.
package walk

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/value"
)

// Site is one place in the value being edited, beside the same place in other views.
// cty.NilVal stands for a key or an item that is not there. What is unknown further up is unknown here.
type Site struct {
	// Path never holds a value: the step to an item of a set has an unknown key.
	Path cty.Path
	// Declared is the type that a new value must have here. It is cty.DynamicPseudoType where any will do.
	Declared cty.Type
	Value    cty.Value
	Frame    Frame
	// Others are in the order of Frame.Beside. Read them through Of.
	Others []cty.Value
	// Pairing says which items of the lists and sets below belong together.
	Pairing Pairing
	// Opener is nil where no string holds a document.
	Opener Opener
	// Holder is the site of the container that this one is in, or nil at the root.
	Holder *Site

	opened bool
}

// IsItem reports whether the site is an item of a list or a set.
func (s Site) IsItem() bool { return len(s.Path) > 0 && value.IsItemStep(s.Path[len(s.Path)-1]) }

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
	v, ok := s.fit(v)
	absent := v == cty.NilVal
	switch {
	case !ok, absent && s.Value == cty.NilVal:
		return Change{}
	case absent && s.Value.IsNull() && s.isTypedAttribute():
		return Change{}
	case !absent && s.Value != cty.NilVal && v.RawEquals(s.Value):
		return Change{}
	}
	return Change{v, []cty.Path{s.Path}}
}

// SetItems replaces the items of the list, set or tuple here. Where there is none, it makes one of like's kind.
func (s Site) SetItems(items []cty.Value, like cty.Type) Change {
	if value.IsSequence(s.Value) {
		like = s.Value.Type()
	}
	return s.Set(value.FromItems(like, items))
}

// None returns what stands for no value here. Outside a document, an object's type keeps its attributes.
func (s Site) None() cty.Value {
	if s.IsAttribute() && !s.IsInDocument() {
		return cty.NullVal(s.Value.Type())
	}
	return cty.NilVal
}

// IsAttribute reports whether the site is an attribute of an object.
func (s Site) IsAttribute() bool {
	if len(s.Path) == 0 {
		return false
	}
	_, ok := s.Path[len(s.Path)-1].(cty.GetAttrStep)
	return ok
}

func (s Site) isTypedAttribute() bool { return s.IsAttribute() && s.Declared != cty.DynamicPseudoType }

func (s Site) fit(v cty.Value) (cty.Value, bool) {
	if v == cty.NilVal || len(v.Type().TestConformance(s.Declared)) == 0 {
		return v, true
	}
	converted, err := convert.Convert(v, s.Declared)
	return converted, err == nil
}
