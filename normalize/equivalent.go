package normalize

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Equivalent says that two spellings of a value mean the same.
const Equivalent Name = "equivalent"

func equivalentKind() Kind {
	return Kind{
		Name: Equivalent, EntersDocuments: true, misfit: hasNoSuchSpelling,
		idleAfter: []Occasion{Write, Refresh}, counts: readsOrWritesItsValue,
		passes: passes{respelt: keepEquivalents},
	}
}

func hasNoSuchSpelling(verb *Verb, e end) string {
	switch {
	case !holds(e.ty, verb.Spelling.AppliesTo):
		return e.is(", and holds nothing that can differ by " + string(verb.Spelling.Label()))
	case verb.Spelling == value.Omitted && !verb.Spelling.AppliesTo(e.ty):
		return e.is(", which is never empty")
	default:
		return ""
	}
}

// holds reports whether ty, or a type below it, is wanted or could be.
func holds(ty cty.Type, wanted func(cty.Type) bool) bool {
	var inner []cty.Type
	switch {
	case ty == cty.DynamicPseudoType || wanted(ty):
		return true
	case ty.IsCollectionType():
		inner = []cty.Type{ty.ElementType()}
	case ty.IsTupleType():
		inner = ty.TupleElementTypes()
	case ty.IsObjectType():
		inner = slices.Collect(maps.Values(ty.AttributeTypes()))
	}
	return slices.ContainsFunc(inner, func(ty cty.Type) bool { return holds(ty, wanted) })
}

func keepEquivalents(s step) edited {
	done, none := keepWholes(s), speller{judge: s.judge}
	byParts := slices.DeleteFunc(slices.Clone(s.verbs), (*Verb).seesWhole)
	keep := func(verbs ...*Verb) func(walk.Site) walk.Change {
		return equivalence{s.Resource, none.with(verbs...), s.respelling, s.respelling.setter(verbs...)}.keep
	}
	for _, verb := range byParts {
		done.add(s.respellAt(done.Object, verb, keep(verb)))
	}
	// What is left may differ in two ways at once. Each kind has had its turn alone, so that the right rule gets the credit.
	combining := those(byParts, func(verb *Verb) bool { return verb.Spelling != value.Omitted })
	if !none.with(combining...).combines() {
		return done
	}
	for _, verb := range combining {
		done.add(s.respellAt(done.Object, verb, func(site walk.Site) walk.Change {
			if here := those(combining, func(verb *Verb) bool { return verb.Covers(site.Path) }); none.with(here...).combines() {
				return keep(here...)(site)
			}
			return walk.Change{}
		}))
	}
	return done
}

// equivalence is the verb equivalent, for one kind or for several at once.
type equivalence struct {
	resource *Resource
	speller
	respelling respelling
	set        func(walk.Site, cty.Value) walk.Change
}

// wouldFlatten reports whether the kinds would fold the text of a document, in which space and case are structure.
// They reach its strings through the declared document, or together with its kind.
func (e equivalence) wouldFlatten(site walk.Site) bool {
	return slices.ContainsFunc(e.kinds, value.Spelling.Folds) && !slices.ContainsFunc(e.kinds, value.Spelling.IsLayout) && e.resource.isStructured(site)
}

// isStructured reports whether a site or its model holds an object or an array, and a verb reads that text as a document.
func (r *Resource) isStructured(site walk.Site) bool {
	isLaidOut := slices.ContainsFunc(r.byName[Equivalent], func(verb *Verb) bool { return verb.Spelling.IsLayout() && verb.Covers(site.Path) })
	if !isLaidOut && (site.IsDocument() || r.formatAt(site) == "") {
		return false
	}
	return slices.ContainsFunc([]cty.Value{site.Value, site.Model()}, func(v cty.Value) bool { return isText(v) && document.Detect(v.AsString()) != nil })
}

func (e equivalence) areSpellings(a, b cty.Value) bool {
	return value.IsPrimitive(a) && value.IsPrimitive(b) && e.spell(a) == e.spell(b)
}

// keep gives each part of the site's value the model's spelling, where the two mean the same.
func (e equivalence) keep(site walk.Site) walk.Change {
	v, old := site.Value, site.Model()
	switch {
	case e.has(value.Omitted):
		return e.keepOmitted(site)
	case !v.IsKnown() || !old.IsKnown():
		return walk.Change{}
	case e.areSpellings(v, old) && !e.wouldFlatten(site):
		return e.set(site, old)
	case isText(v) && isText(old):
		change, _ := site.InDocument(e.keep)
		return change
	case value.IsKeyed(v) && value.IsKeyed(old) && v.LengthInt()+old.LengthInt() > 0:
		return site.Children(e.keep)
	case value.IsSequence(v) && value.IsSequence(old) && v.LengthInt()+old.LengthInt() > 0:
		if change := e.keepOrder(site); change.Made() {
			return change
		}
		return site.Children(e.keep)
	case e.has(value.Empty) || e.has(value.Zero):
		return e.keepEmpty(site)
	default:
		return walk.Change{}
	}
}

// keepOmitted looks at the named place alone. An object with no attribute set is how a provider's type spells {}.
func (e equivalence) keepOmitted(site walk.Site) walk.Change {
	omitted := func(v cty.Value) bool {
		return value.IsOmitted(v) || value.IsHollow(cty.UnknownAsNull(v)) && v.Type().IsObjectType()
	}
	if !omitted(site.Value) || !omitted(site.Model()) {
		return walk.Change{}
	}
	e.speller = speller{judge: e.judge, kinds: []value.Spelling{value.Empty}}
	return e.keepEmpty(site)
}

func (e equivalence) keepEmpty(site walk.Site) walk.Change {
	v, old := site.Value, cty.UnknownAsNull(site.Model())
	switch {
	case !e.isEmpty(old) || !e.isEmpty(cty.UnknownAsNull(v)):
		return walk.Change{}
	case e.respelling.planning && (old == cty.NilVal || hasMapKeys(v)):
		// The first plan may have had an unknown under this key, and core lets no key vanish.
		return walk.Change{}
	case v.IsWhollyKnown():
		return e.set(site, old)
	case e.respelling.planning:
		// The re-plan may find all of it empty, and show the old spelling.
		return e.set(site, unknownFor(site))
	default:
		return walk.Change{}
	}
}

func hasMapKeys(v cty.Value) bool {
	return value.IsKeyed(v) && v.Type().IsMapType() && v.LengthInt() > 0
}

// isEmpty counts a map or an object that holds only empty values, but not such a list: its length means something.
func (e equivalence) isEmpty(v cty.Value) bool {
	switch {
	case v.IsNull():
		return true
	case value.IsKeyed(v):
		return !slices.ContainsFunc(v.AsValueSlice(), func(child cty.Value) bool { return !e.isEmpty(child) })
	case value.IsSequence(v):
		return v.LengthInt() == 0
	default:
		return e.spell(v) == ""
	}
}

// keepOrder gives a plan the old order only if that leaves no other difference. A reply takes it in any case, since SDKv2
// fills in zero values, and the server's order in state would look like an edit.
func (e equivalence) keepOrder(site walk.Site) walk.Change {
	old := site.Model()
	if !e.has(value.Order) || !areListsOfOneLength(site.Value, old) {
		return walk.Change{}
	}
	reordering := site.SetItems(inModelsOrder(site), old.Type())
	if !reordering.Made() {
		return walk.Change{}
	}
	moved := site
	moved.Value = reordering.Value
	if inner := moved.Children(e.keep); inner.Made() {
		moved.Value = inner.Value
	}
	switch {
	case e.respelling.planning && !moved.Value.IsWhollyKnown() && value.CanBecome(moved.Value, old):
		// The re-plan may find the same items as before, and show the old order.
		return e.set(site, unknownFor(site))
	case e.respelling.isReply() || value.CanBecome(old, moved.Value):
		return e.set(site, moved.Value)
	default:
		return walk.Change{}
	}
}

func areListsOfOneLength(a, b cty.Value) bool {
	return value.IsOrdered(a) && value.IsOrdered(b) && a.LengthInt() == b.LengthInt()
}

// inModelsOrder puts each item where the model, which is as long, has it, and the others in the gaps.
func inModelsOrder(list walk.Site) []cty.Value {
	ordered := make([]cty.Value, list.Value.LengthInt())
	var unpaired []cty.Value
	for _, row := range list.Rows()[:len(ordered)] {
		if theirs := row.Model(); theirs.Value == cty.NilVal {
			unpaired = append(unpaired, row.Own.Value)
		} else {
			ordered[theirs.Index] = row.Own.Value
		}
	}
	for j := range ordered {
		if ordered[j] == cty.NilVal {
			ordered[j], unpaired = unpaired[0], unpaired[1:]
		}
	}
	return ordered
}
