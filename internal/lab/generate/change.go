package generate

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

// Change is an update of one resource, or of a part of it, by a provider that means to keep core's contract. It can
// still break it where items of a set merge. For a create, use a null prior state; a plan that kept a prior value is
// then invalid.
type Change struct {
	Prior, Config, Plan cty.Value
	// FinalConfig is Config during apply, when all of it is known.
	FinalConfig, Replan, Result cty.Value
	// HCL is the resource's body. It needs a local.zero that is unknown during plan and 0 during apply.
	HCL string
}

func (c *Change) steps() [6]*cty.Value {
	return [6]*cty.Value{&c.Prior, &c.Config, &c.Plan, &c.FinalConfig, &c.Replan, &c.Result}
}

func constant(value cty.Value, hcl string) Change {
	return Change{value, value, value, value, value, value, hcl}
}

// Change returns a change of a resource with a schema.
func (g *Generator) Change(s schema.Object) Change {
	return g.object(s)
}

// object writes its HCL one field to a line, which serves as a block's body and between an object's braces.
func (g *Generator) object(s schema.Object) Change {
	var fields []Change
	var body strings.Builder
	for _, name := range s.Names() {
		if field := s[name]; field.Block {
			fields = append(fields, g.block(name, field))
			body.WriteString(fields[len(fields)-1].HCL)
			continue
		}
		attribute := g.attribute(s[name])
		fields = append(fields, attribute)
		if attribute.HCL != "" {
			fmt.Fprintf(&body, "%s = %s\n", name, attribute.HCL)
		}
	}
	object := combine(cty.EmptyObject, s.Names(), fields)
	object.HCL = body.String()
	return object
}

func (g *Generator) attribute(field *schema.Field) Change {
	null := cty.NullVal(field.Type)
	c := constant(null, "")
	switch {
	case field.Required || field.Optional && g.Chance(65):
		c = g.configured(field)
	case field.Computed && g.Chance(85):
		c.Result = g.known(field)
		c.Prior, c.Plan, c.Replan = c.Result, c.Result, c.Result
		if g.Chance(65) {
			c.Plan = g.Obscure(c.Result)
			c.Replan = pick(g, c.Plan, c.Result)
		}
	}
	if g.Chance(25) {
		c.Prior = pick(g, null, g.known(field), g.known(field))
		if c.HCL != "" && !c.Prior.IsNull() && g.Chance(15) {
			c.Plan, c.Replan, c.Result = c.Prior, c.Prior, c.Prior
		}
	}
	if field.WriteOnly {
		c.Prior, c.Plan, c.Replan, c.Result = null, null, null, null
	}
	return c
}

// known returns a value that a state could hold for a field.
func (g *Generator) known(field *schema.Field) cty.Value {
	if field.Nesting == "" {
		return g.Value(field.Type)
	}
	return collect(field, g.items(field)).Result
}

func (g *Generator) configured(field *schema.Field) Change {
	switch {
	case field.Type == cty.DynamicPseudoType:
		return g.expression(g.literalType(2), true)
	case field.Nesting == "":
		return g.expression(field.Type, false)
	}
	items := g.items(field)
	for i := range items {
		items[i].HCL = "{\n" + items[i].HCL + "}"
	}
	c := collect(field, items)
	if g.Chance(8) {
		return delayed(c, field.Type)
	}
	return c
}

// expression returns a configured value. In a dynamic attribute, nothing converts it to its type.
func (g *Generator) expression(ty cty.Type, dynamic bool) Change {
	var c Change
	if ty.IsPrimitiveType() {
		value := g.Value(ty)
		c = constant(value, string(hclwrite.TokensForValue(value).Bytes()))
	} else {
		var keys []string
		var parts []Change
		for _, slot := range g.slots(ty) {
			keys, parts = append(keys, slot.key), append(parts, g.expression(slot.ty, dynamic))
		}
		c = combine(ty, keys, parts)
	}
	switch {
	case g.Chance(88):
		return c
	case strings.HasPrefix(c.HCL, `"`+prefix):
		c.HCL = fmt.Sprintf(`"%s${[%q][local.zero]}"`, prefix, strings.TrimPrefix(c.Result.AsString(), prefix))
		c.Config = cty.UnknownVal(ty).Refine().NotNull().StringPrefix(prefix).NewValue()
		c.Plan = pick(g, c.Config, cty.UnknownVal(ty))
		return c
	case dynamic:
		return delayed(c, cty.DynamicPseudoType)
	default:
		return delayed(c, ty)
	}
}

func delayed(c Change, ty cty.Type) Change {
	c.Config, c.Plan, c.HCL = cty.UnknownVal(ty), cty.UnknownVal(ty), "["+c.HCL+"][local.zero]"
	return c
}

func (g *Generator) block(name string, field *schema.Field) Change {
	if field.Nesting == schema.Single && g.Chance(25) {
		c := constant(cty.NullVal(field.Type), "")
		c.Prior = pick(g, c.Prior, g.known(field))
		return c
	}
	items := g.items(field)
	c := collect(field, items)
	unknown := len(items) > 0 && g.Chance(7)
	var text strings.Builder
	for i, item := range items {
		label, labels := "", ""
		if field.Nesting == schema.Map {
			label, labels = fmt.Sprintf("%q", key(i)), fmt.Sprintf("labels = [%q]\n", key(i))
		}
		if unknown {
			fmt.Fprintf(&text, "dynamic %q {\nfor_each = [[0]][local.zero]\n%scontent {\n%s}\n}\n", name, labels, item.HCL)
			c.Config, c.Plan = cty.UnknownVal(field.Type), cty.UnknownVal(field.Type)
		} else {
			fmt.Fprintf(&text, "%s %s {\n%s}\n", name, label, item.HCL)
		}
	}
	c.HCL = text.String()
	if g.Chance(15) {
		c.Prior = pick(g, g.known(field), g.known(field), cty.NullVal(field.Type))
	}
	return c
}

func isSingle(field *schema.Field) bool {
	return field.Nesting == schema.Single || field.Nesting == schema.Group
}

func (g *Generator) items(field *schema.Field) []Change {
	count := 1
	if !isSingle(field) {
		count = g.count()
	}
	items := make([]Change, count)
	for i := range items {
		items[i] = g.object(field.Fields)
	}
	return items
}

func collect(field *schema.Field, items []Change) Change {
	keys := make([]string, len(items))
	for i := range keys {
		keys[i] = key(i)
	}
	switch {
	case isSingle(field):
		return items[0]
	case field.Type != cty.DynamicPseudoType:
		return combine(field.Type, keys, items)
	case field.Nesting == schema.List:
		return combine(cty.EmptyTuple, keys, items)
	default:
		return combine(cty.EmptyObject, keys, items)
	}
}

// combine assembles the parts at each step into a value of ty's kind.
func combine(ty cty.Type, keys []string, parts []Change) Change {
	var whole Change
	for step, value := range whole.steps() {
		atStep := make([]part, len(parts))
		for i := range parts {
			atStep[i] = part{keys[i], *parts[i].steps()[step]}
		}
		*value = assemble(ty, atStep)
	}
	keyed := ty.IsObjectType() || ty.IsMapType()
	texts := make([]string, len(parts))
	for i, p := range parts {
		texts[i] = p.HCL
		if keyed {
			texts[i] = keys[i] + " = " + p.HCL
		}
	}
	whole.HCL = "[" + strings.Join(texts, ", ") + "]"
	if keyed {
		whole.HCL = "{" + strings.Join(texts, ", ") + "}"
	}
	return whole
}
