package rehearsal

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
)

// distance says how far a sample is from the prior value.
type distance int

// A near sample is the likeliest to be accepted, but one day more moves no year. A far number is a year's days, and
// a farthest one a year's seconds, each with some of every smaller unit.
const (
	same distance = iota
	// omitting is near, with null for an unknown of which not even the type is known. A made-up text may not fit there.
	omitting
	near
	far
	farthest
)

const (
	farStep      = 403
	farthestStep = (farStep*24+5)*3600 + 7*60 + 11
)

// fill puts a sample in place of each unknown: the prior value there, or another of its shape. Where there is no prior
// value it makes one up. It returns false if a sample breaks what an unknown has promised, since the first plan may rest on that.
func fill(fields schema.Object, config, prior cty.Value, at distance) (cty.Value, bool) {
	s, kept := &sampler{fields: fields, distance: at}, true
	filled, err := cty.Transform(config, func(path cty.Path, v cty.Value) (cty.Value, error) {
		if v.IsKnown() {
			return v, nil
		}
		sample := s.sample(slices.Clone(path), v.Type(), priorAt(prior, path, v.Type()))
		if v.Type() == cty.String && !strings.HasPrefix(sample.AsString(), v.Range().StringPrefix()) {
			sample = cty.StringVal(v.Range().StringPrefix() + sample.AsString())
		}
		kept = kept && !v.Range().Includes(sample).RawEquals(cty.False)
		return sample, nil
	})
	return filled, err == nil && kept
}

// priorAt is null where the prior state has nothing of that type, and inside a set.
func priorAt(prior cty.Value, path cty.Path, ty cty.Type) cty.Value {
	for i := range path {
		if value.IsSet(value.At(prior, path[:i])) {
			return cty.NullVal(ty)
		}
	}
	if found := value.At(prior, path); value.Filled(found) && len(found.Type().TestConformance(ty)) == 0 {
		return found
	}
	return cty.NullVal(ty)
}

type sampler struct {
	fields   schema.Object
	distance distance
	// count keeps made-up values apart, so that two items of a set do not become one.
	count int64
}

// sample is made up if like is null.
func (s *sampler) sample(path cty.Path, ty cty.Type, like cty.Value) cty.Value {
	if !like.IsNull() {
		ty = like.Type()
	}
	switch {
	case ty.IsObjectType():
		attributes := map[string]cty.Value{}
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			attributes[name] = s.part(path.GetAttr(name), ty.AttributeType(name), like)
		}
		return cty.ObjectVal(attributes)
	case ty.IsTupleType():
		items := make([]cty.Value, ty.Length())
		for i := range items {
			items[i] = s.part(path.IndexInt(i), ty.TupleElementType(i), like)
		}
		return cty.TupleVal(items)
	case ty.IsCollectionType():
		return s.collection(path, ty, like)
	case like.IsNull() && s.omits(path, ty):
		return like
	case like.IsNull():
		return s.madeUp(ty)
	default:
		return s.distance.from(like)
	}
}

func (s *sampler) omits(path cty.Path, ty cty.Type) bool {
	field, exact := s.fields.At(path)
	isRequired := exact && field.Required
	return s.distance == omitting && ty == cty.DynamicPseudoType && !isRequired
}

// part samples what is at the end of path, in an object or a tuple that is like holder.
func (s *sampler) part(path cty.Path, ty cty.Type, holder cty.Value) cty.Value {
	like := value.At(holder, path[len(path)-1:])
	field, exact := s.fields.At(path)
	switch {
	case exact && field.Computed && !field.Block:
		// State holds these, and a configuration need not or must not.
		return cty.NullVal(ty)
	case !holder.IsNull() && like.IsNull(), holder.IsNull() && exact && !field.Required && !field.Block:
		return cty.NullVal(ty)
	default:
		return s.sample(path, ty, like)
	}
}

func (s *sampler) collection(path cty.Path, ty cty.Type, like cty.Value) cty.Value {
	var items []cty.Value
	entries := map[string]cty.Value{}
	add := func(key, item cty.Value) {
		items = append(items, item)
		if ty.IsMapType() {
			entries[key.AsString()] = item
		}
	}
	switch {
	case !like.IsNull() && like.LengthInt() > 0:
		for key, item := range like.Elements() {
			if !item.IsNull() {
				item = s.sample(path.Index(key), ty.ElementType(), item)
			}
			add(key, item)
		}
	case like.IsNull() || s.distance != same:
		key := cty.StringVal("sample")
		add(key, s.sample(path.Index(key), ty.ElementType(), cty.NullVal(ty.ElementType())))
	default:
		return like
	}
	switch {
	case ty.IsMapType():
		return cty.MapVal(entries)
	case ty.IsSetType():
		return cty.SetVal(items)
	default:
		return cty.ListVal(items)
	}
}

// madeUp gives one text at every distance, since no text is nearer to none than another.
func (s *sampler) madeUp(ty cty.Type) cty.Value {
	s.count++
	switch ty {
	case cty.Bool:
		return s.distance.from(cty.False)
	case cty.Number:
		return s.distance.from(cty.NumberIntVal(2*s.count - 1))
	default:
		return cty.StringVal(fmt.Sprint("sample", s.count))
	}
}

// from returns the sample at this distance from a known primitive.
func (d distance) from(v cty.Value) cty.Value {
	switch {
	case d == same:
		return v
	case d <= near || v.Type() == cty.Bool:
		return another(v)
	case v.Type() == cty.Number && d == far:
		return v.Add(cty.NumberIntVal(farStep))
	case v.Type() == cty.Number:
		return v.Add(cty.NumberIntVal(farthestStep))
	}
	if instant, err := time.Parse(time.RFC3339, v.AsString()); err == nil {
		return cty.StringVal(instant.Add(farthestStep * time.Second).Format(time.RFC3339))
	}
	if address, err := netip.ParseAddr(v.AsString()); err == nil {
		return unassigned(address, "100")
	}
	// A near text keeps its length, and this one does not.
	return cty.StringVal(lengthened(another(v).AsString(), "1"))
}

// another returns a value close to a known primitive, so that what accepted the one is likely to accept the other.
func another(v cty.Value) cty.Value {
	switch v.Type() {
	case cty.Bool:
		return v.Not()
	case cty.Number:
		return v.Add(cty.NumberIntVal(1))
	}
	if instant, err := time.Parse(time.RFC3339, v.AsString()); err == nil {
		return cty.StringVal(instant.AddDate(0, 0, 1).Format(time.RFC3339))
	}
	if address, err := netip.ParseAddr(v.AsString()); err == nil {
		return unassigned(address, "1")
	}
	// The last digit, or else the last letter, becomes its neighbour: punctuation and length stay.
	text, free := []byte(v.AsString()), withoutHosts(v.AsString())
	for _, class := range []string{"0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"} {
		if i := strings.LastIndexAny(free, class); i >= 0 {
			text[i] = class[strings.IndexByte(class, text[i])^1]
			return cty.StringVal(string(text))
		}
	}
	return cty.StringVal(lengthened(v.AsString(), "a"))
}
