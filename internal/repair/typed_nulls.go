package repair

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// typeNulls is the verb typed_nulls. A dynamic attribute that is null as a whole does no harm, and stays.
func (c *call) typeNulls(state wire.Object) (wire.Object, Repairs) {
	var typeNull func(walk.Site) walk.Change
	typeNull = func(site walk.Site) walk.Change {
		if site.Value.IsNull() && site.Value.Type() == cty.DynamicPseudoType && !c.isField(site.Path) {
			return site.Set(cty.NullVal(cty.String))
		}
		return site.Children(typeNull)
	}
	return c.edit(state, edit{verbs: c.verbs(rules.TypedNulls), at: typeNull})
}
