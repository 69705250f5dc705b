package auto

import (
	"encoding/json"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// blanks are places where two objects differ only in how they spell nothing. Their paths have no items.
type blanks map[value.Spelling][]cty.Path

func (b blanks) add(kind value.Spelling, path cty.Path) {
	b[kind] = append(b[kind], value.WithoutItems(path))
}

func (b blanks) verbs() []*normalize.Verb {
	var verbs []*normalize.Verb
	for _, kind := range []value.Spelling{value.Omitted, value.Zero} {
		if len(b[kind]) > 0 {
			verbs = append(verbs, derive(normalize.Equivalent, b[kind]))
			verbs[len(verbs)-1].Spelling = kind
		}
	}
	return verbs
}

// blankKind returns the kind that makes a site's value a spelling of its model, or "". A zero in the model is never
// one: a false that comes back as null may be a default of true.
func (c call) blankKind(site walk.Site) value.Spelling {
	earlier, later := site.Model(), site.Value
	switch {
	case earlier == cty.NilVal || later == cty.NilVal || c.isBlock(site.Path):
		return ""
	case earlier.IsNull() && isEmptyCollection(later), isEmptyCollection(earlier) && later.IsNull():
		return value.Omitted
	case earlier.IsNull() && value.IsZero(later):
		return value.Zero
	default:
		return ""
	}
}

// isEmptyCollection leaves out an empty object, which can switch something on.
func isEmptyCollection(v cty.Value) bool {
	return value.IsContainer(v) && !v.Type().IsObjectType() && v.LengthInt() == 0
}

// respellingsInRead keeps the prior state's spelling of nothing, where the provider's spelling would show as a change in every plan.
func (c call) respellingsInRead(read wire.Object) []*normalize.Verb {
	names := read.Differing(c.request.Prior)
	// SDKv2 plans no change for such a difference, and the nulls in an import's stub are nobody's spelling.
	if len(names) == 0 || c.readsSDKv2() || c.readsStub() {
		return nil
	}
	found, lostZeros := blanks{}, map[string]bool{}
	var look func(walk.Site)
	look = func(site walk.Site) {
		switch kind := c.blankKind(site); {
		case kind != "" && c.wouldBePlanned(site):
			found.add(kind, site.Path)
		case value.IsZero(site.Model()) && site.Value.IsNull():
			lostZeros[value.PathName(value.WithoutItems(site.Path))] = true
		case value.IsContainer(site.Model()) && !site.Value.RawEquals(site.Model()):
			site.EachChild(look)
		}
	}
	c.beside(part(read, names), part(c.request.Prior, names), names).EachChild(look)
	// A verb reaches every item of a list, and in one of them it would hide drift.
	found[value.Zero] = slices.DeleteFunc(found[value.Zero], func(path cty.Path) bool { return lostZeros[value.PathName(path)] })
	return found.verbs()
}

// readsSDKv2 goes by the private data too, since a resource that was ported to the Framework often keeps its optional id.
// SDKv2 always writes private data, if only "null". The Framework writes none, or a map of texts in base64.
func (c call) readsSDKv2() bool {
	var entries map[string][]byte
	isFrameworks := len(c.request.Private) == 0 || json.Unmarshal(c.request.Private, &entries) == nil && len(entries) > 0
	return !isFrameworks && normalize.LooksLikeSDKv2(c.Schema)
}

func (c call) readsStub() bool { return c.IsImport || c.LooksImported(c.request.Prior) }

// wouldBePlanned reports whether a plan would undo what a Read has at a site. A plan leaves a computed value that is not configured.
func (c call) wouldBePlanned(site walk.Site) bool {
	if site.Model().IsNull() {
		return !c.Schema.InComputed(site.Path)
	}
	return c.isSettable(site.Path)
}
