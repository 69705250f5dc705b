package walk

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Reach says where a pattern can lead in the values of a type.
type Reach struct {
	// Ends are the places that the pattern can name.
	Ends []End
	// Stuck is the furthest name in the pattern that an object lacked, and Known are the names that were there instead.
	Stuck string
	Known []string
	// PastString is a string that the pattern goes on past, if there is one.
	PastString cty.Path

	stuckAt int
}

// End is a place in a type. A step that stands for every key or item has an unknown key.
// Where the pattern goes on inside a dynamically typed value, the End is that value.
type End struct {
	Path cty.Path
	Type cty.Type
}

// Reach follows the pattern through ty.
func (p Pattern) Reach(ty cty.Type) Reach {
	var reach Reach
	p.reach(&reach, p.start(), nil, ty)
	slices.Sort(reach.Known)
	reach.Known = slices.Compact(reach.Known)
	return reach
}

func (p Pattern) reach(r *Reach, at cursor, path cty.Path, ty cty.Type) {
	switch {
	case at == 0:
	case len(path) > 0 && p.ends(at) || ty == cty.DynamicPseudoType:
		r.Ends = append(r.Ends, End{path, ty})
	case ty == cty.String && !p.HasAnyDepth():
		r.PastString = path
	case ty.IsObjectType():
		names := slices.Sorted(maps.Keys(ty.AttributeTypes()))
		p.noteStuck(r, at, names)
		for _, name := range names {
			if next := p.followKey(at, name); next != 0 {
				p.reach(r, next, path.GetAttr(name), ty.AttributeType(name))
			}
		}
	case ty.IsMapType():
		p.reach(r, p.followSomeKey(at), path.Index(cty.UnknownVal(cty.String)), ty.ElementType())
	case ty.IsListType():
		p.reach(r, p.followSomeIndex(at), path.Index(cty.UnknownVal(cty.Number)), ty.ElementType())
	case ty.IsSetType():
		p.reach(r, p.followItem(at, value.NoIndex), path.Index(cty.DynamicVal), ty.ElementType())
	case ty.IsTupleType():
		for i, item := range ty.TupleElementTypes() {
			p.reach(r, p.followItem(at, i), path.IndexInt(i), item)
		}
	}
}

func (p Pattern) followSomeKey(at cursor) cursor {
	return p.advance(at, func(i int, s step) cursor {
		if s.kind == keyStep {
			return 1 << (i + 1)
		}
		var next cursor
		for ; i < len(p.steps) && p.steps[i].kind == nameStep; i++ {
			next |= 1 << (i + 1)
		}
		return next
	})
}

func (p Pattern) followSomeIndex(at cursor) cursor {
	return p.advance(at, func(i int, s step) cursor {
		if s.kind == indexStep {
			return 1 << (i + 1)
		}
		return 1 << i
	})
}

func (p Pattern) noteStuck(r *Reach, at cursor, names []string) {
	i := bits.Len64(uint64(at)) - 1
	if i >= len(p.steps) || p.steps[i].kind != nameStep || i < r.stuckAt {
		return
	}
	if slices.Contains(names, p.steps[i].name) {
		r.Stuck, r.Known, r.stuckAt = "", nil, i+1
		return
	}
	if i > r.stuckAt {
		r.Known = nil
	}
	r.Stuck, r.Known, r.stuckAt = p.steps[i].name, append(r.Known, names...), i
}
