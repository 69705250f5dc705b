package repair

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// keepWritten is the verb unreturned. A value that does come back, and is not the mask, is left to show as drift.
func (c *call) keepWritten(state, written wire.Object) wire.Object {
	for _, verb := range c.verbs(rules.Unreturned) {
		var keep func(normalize.Site) normalize.Change
		keep = func(site normalize.Site) normalize.Change {
			v, old := site.Value, site.Others[0]
			masked := value.IsPrimitive(v) && !verb.Mask.IsNull() && value.Includes(v, verb.Mask)
			switch {
			case !old.IsKnown():
				return normalize.Change{}
			case masked && old.IsNull():
				// Some APIs give the mask whether or not a value was ever written.
				return site.Set(old)
			case old.IsNull():
				return normalize.Change{}
			case masked || v.IsNull() || value.IsContainer(v) && v.LengthInt() == 0:
				return site.Set(cty.UnknownAsNull(old))
			default:
				return site.Children(keep)
			}
		}
		state = c.repair(state, edit{verb: verb, others: []wire.Object{written}, copies: true, Editor: normalize.Editor{At: keep, Enter: besideOther, Grow: always}})
	}
	return state
}
