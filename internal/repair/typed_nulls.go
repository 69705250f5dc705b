package repair

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// typeNulls is the verb typed_nulls. A dynamic attribute that is null as a whole does no harm, and stays.
func (c *call) typeNulls(state wire.Object) wire.Object {
	var typeNull func(normalize.Site) normalize.Change
	typeNull = func(site normalize.Site) normalize.Change {
		if site.Value.IsNull() && site.Value.Type() == cty.DynamicPseudoType && !c.isField(site.Path) {
			return site.Set(cty.NullVal(cty.String))
		}
		return site.Children(typeNull)
	}
	for _, verb := range c.verbs(rules.TypedNulls) {
		state = c.repair(state, edit{verb: verb, Editor: normalize.Editor{At: typeNull}})
	}
	return state
}
