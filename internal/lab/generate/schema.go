// Package generate makes schemas, configurations and provider replies for property tests. One seed gives one sequence.
//
// Values come from small pools, so that separate draws are often equal and items of a set sometimes merge.
package generate

import (
	"fmt"
	"math/rand/v2"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

// A Generator is a seeded source of test data, for one goroutine.
type Generator struct {
	rand *rand.Rand
}

// New returns the generator for a seed.
func New(seed uint64) *Generator {
	return &Generator{rand.New(rand.NewPCG(seed, 0))}
}

// Chance is true in percent of a hundred calls.
func (g *Generator) Chance(percent int) bool {
	return g.rand.IntN(100) < percent
}

func pick[T any](g *Generator, choices ...T) T {
	return choices[g.rand.IntN(len(choices))]
}

// place holds what core allows in one part of a schema.
type place struct {
	depth                      int
	blocks, dynamic, writeOnly bool
}

// Schema returns a resource's schema, three levels deep at most, that core accepts.
func (g *Generator) Schema() schema.Object {
	return g.fields(place{depth: 2, blocks: true, dynamic: true, writeOnly: true})
}

func (g *Generator) fields(at place) schema.Object {
	fields := schema.Object{}
	for i := range 1 + g.rand.IntN(2+at.depth) {
		fields[fmt.Sprintf("%c%d", 'c'-at.depth, i)] = g.field(at)
	}
	return fields
}

func (g *Generator) field(at place) *schema.Field {
	nested := at.depth > 0 && g.Chance(55)
	if nested && at.blocks && g.Chance(55) {
		nesting := pick(g, schema.Single, schema.Group, schema.List, schema.Set, schema.Map)
		inside := at.inside(nesting, true)
		if nesting == schema.Map {
			// Terraform fails on every value of a map of blocks that holds both kinds.
			inside.dynamic = inside.dynamic && g.Chance(60)
			inside.writeOnly = inside.writeOnly && !inside.dynamic
		}
		return schema.NestedBlock(nesting, g.fields(inside))
	}
	flags := pick(g,
		schema.Field{Required: true}, schema.Field{Optional: true}, schema.Field{Optional: true},
		schema.Field{Optional: true, Computed: true}, schema.Field{Optional: true, Computed: true}, schema.Field{Computed: true})
	flags.Sensitive = g.Chance(4)
	at.writeOnly = at.writeOnly && !flags.Computed
	switch {
	case nested:
		nesting := pick(g, schema.Single, schema.List, schema.Set, schema.Map)
		shape := schema.NestedAttribute(nesting, g.fields(at.inside(nesting, false)))
		flags.Type, flags.Nesting, flags.Fields = shape.Type, nesting, shape.Fields
	case at.dynamic && g.Chance(18):
		flags.Type = cty.DynamicPseudoType
	default:
		flags.Type = g.valueType(2)
		flags.WriteOnly = at.writeOnly && !flags.Type.IsSetType() && g.Chance(12)
	}
	return &flags
}

func (at place) inside(nesting schema.Nesting, block bool) place {
	// Items of a nested attribute must share one type, which dynamic values would break.
	uniform := nesting == schema.Set || !block && nesting != schema.Single
	return place{at.depth - 1, block, at.dynamic && !uniform, at.writeOnly && nesting != schema.Set}
}

func (g *Generator) valueType(depth int) cty.Type {
	if depth == 0 || g.Chance(55) {
		return pick(g, cty.String, cty.String, cty.Number, cty.Bool)
	}
	a, b := g.valueType(depth-1), g.valueType(depth-1)
	return pick(g, cty.List(a), cty.Set(a), cty.Map(a), cty.Object(map[string]cty.Type{"k0": a, "k1": b}), cty.Tuple([]cty.Type{a, b}))
}

// literalType returns a type that HCL can write with no conversion, as the value of a dynamic attribute needs.
func (g *Generator) literalType(depth int) cty.Type {
	if depth == 0 || g.Chance(35) {
		return g.valueType(0)
	}
	a, b := g.literalType(depth-1), g.literalType(depth-1)
	return pick(g, cty.Object(map[string]cty.Type{"k0": a}), cty.Object(map[string]cty.Type{"k0": a, "k1": b}), cty.Tuple([]cty.Type{a, b}))
}
