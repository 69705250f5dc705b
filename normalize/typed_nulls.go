package normalize

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/walk"
)

// TypedNulls gives a type to the untyped nulls in a dynamically typed value.
const TypedNulls Name = "typed_nulls"

func typedNullsKind() Kind {
	return Kind{
		Name: TypedNulls, Arguments: pathsAnd(), idleAfter: []Occasion{Create, Update, Refresh}, passes: passes{received: typeNulls},
		misfit: func(_ *Verb, e end) string {
			if !e.ty.HasDynamicTypes() {
				return e.is(", and only a dynamically typed value can hold an untyped null")
			}
			return ""
		},
	}
}

// typeNulls leaves a dynamic attribute that is null as a whole, which does no harm.
func typeNulls(s step) edited {
	var typeNull func(walk.Site) walk.Change
	typeNull = func(site walk.Site) walk.Change {
		if site.Value.IsNull() && site.Value.Type() == cty.DynamicPseudoType && !s.isField(site.Path) {
			return site.Set(cty.NullVal(cty.String))
		}
		return site.Children(typeNull)
	}
	return s.edit(edit{verbs: s.verbs, sight: sight{views: views{walk.Result: s.state}, subject: walk.Result}, at: typeNull})
}
