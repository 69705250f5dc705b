package model

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

// schema is the resource's schema as core and the shim see it.
func (s *setting) schema() schema.Object {
	if s.isManifest() {
		return schema.Object{
			"manifest": {Type: cty.DynamicPseudoType, Required: true},
			"object":   {Type: cty.DynamicPseudoType, Optional: true, Computed: true},
		}
	}
	fields := s.schemaFields(s.root)
	fields["id"] = &schema.Field{Type: cty.String, Optional: s.provider == sdkProvider, Computed: true}
	if s.sendsAllLabels {
		fields["labels_all"] = &schema.Field{Type: cty.Map(cty.String), Optional: true, Computed: true}
	}
	return fields
}

func (s *setting) schemaFields(f *field) schema.Object {
	fields := schema.Object{}
	for _, inner := range f.fields {
		fields[inner.name] = s.schemaField(inner)
	}
	return fields
}

func (s *setting) schemaField(f *field) *schema.Field {
	nesting := map[kind]schema.Nesting{object: schema.Single, list: schema.List, set: schema.Set}[f.kind]
	out := &schema.Field{Type: cty.String}
	switch {
	case f.number:
		out.Type = cty.Number
	case f.kind == dictionary:
		out.Type = cty.Map(cty.String)
	case f.kind == scalar || f.isDocument():
	case s.provider == sdkProvider && f.kind == object:
		out = schema.NestedBlock(schema.List, s.schemaFields(f))
		out.Once = true
		return out
	case s.isManifest() && f.kind == set:
		out = schema.NestedAttribute(schema.List, s.schemaFields(f))
	case s.provider == sdkProvider || s.provider == frameworkProvider && f.block:
		return schema.NestedBlock(nesting, s.schemaFields(f))
	default:
		out = schema.NestedAttribute(nesting, s.schemaFields(f))
	}
	out.Required, out.Computed = f.required, f.quirk != 0
	out.Optional = !out.Required && !out.Computed
	out.Computed = out.Computed || f.filledIn
	return out
}

// typedFields gives each of the schema's attributes its value from n, or null.
func typedFields(f *field, fields schema.Object, n *node) cty.Value {
	attributes := make(map[string]cty.Value, len(fields))
	for _, inner := range f.fields {
		attributes[inner.name] = typed(inner, fields[inner.name], n.get(inner.name))
	}
	if fields["id"] != nil {
		attributes["id"] = primitive(&field{}, n.get("id"))
	}
	if all := fields["labels_all"]; all != nil {
		attributes["labels_all"] = cty.NullVal(all.Type)
	}
	return cty.ObjectVal(attributes)
}

func typed(f *field, described *schema.Field, n *node) cty.Value {
	ty := described.Type
	switch {
	case n != nil && n.unknown:
		return cty.UnknownVal(ty)
	case n == nil && described.Block && ty.IsSetType():
		return cty.SetValEmpty(ty.ElementType())
	case n == nil && described.Block:
		return cty.ListValEmpty(ty.ElementType())
	case n == nil:
		return cty.NullVal(ty)
	case f.kind == scalar || f.isDocument():
		return primitive(f, n)
	case f.kind == dictionary:
		return cty.MapVal(entries(n))
	case ty.IsObjectType():
		return typedFields(f, described.Fields, n)
	case f.kind == object:
		return cty.ListVal([]cty.Value{typedFields(f, described.Fields, n)})
	}
	items := make([]cty.Value, len(n.items))
	for i, item := range n.items {
		items[i] = typedFields(f, described.Fields, item)
	}
	if ty.IsSetType() {
		return cty.SetVal(items)
	}
	return cty.ListVal(items)
}

func primitive(f *field, n *node) cty.Value {
	switch {
	case n == nil:
		return cty.NullVal(cty.String)
	case n.unknown && f.number:
		return cty.UnknownVal(cty.Number)
	case n.unknown:
		return cty.UnknownVal(cty.String)
	case f.number:
		return cty.NumberIntVal(int64(must(strconv.Atoi(n.text))))
	case f.isDocument():
		return cty.StringVal(documentText(f, n))
	case n.text == emptyText:
		return cty.StringVal("")
	default:
		return cty.StringVal(n.text)
	}
}

func entries(n *node) map[string]cty.Value {
	values := make(map[string]cty.Value, len(n.named))
	for name, entry := range n.named {
		values[name] = primitive(&field{}, entry)
	}
	return values
}

// literal is a value as HCL makes it where no schema gives a type: objects and tuples of what is set.
func literal(f *field, n *node) cty.Value {
	switch {
	case f.kind == scalar || f.isDocument():
		return primitive(f, n)
	case n.unknown:
		return cty.DynamicVal
	case f.kind == dictionary:
		return cty.ObjectVal(entries(n))
	case f.kind == object:
		return literalFields(f, n)
	}
	items := make([]cty.Value, len(n.items))
	for i, item := range n.items {
		items[i] = literalFields(f, item)
	}
	return cty.TupleVal(items)
}

func literalFields(f *field, n *node) cty.Value {
	attributes := make(map[string]cty.Value, len(n.named))
	for name, child := range n.named {
		attributes[name] = literal(f.field(name), child)
	}
	return cty.ObjectVal(attributes)
}

// fromCty reads what typed and literal write.
func fromCty(f *field, v cty.Value) *node {
	switch {
	case !v.IsKnown():
		return &node{unknown: true}
	case v.IsNull():
		return nil
	case f.isDocument():
		return parseDocument(f, v.AsString())
	case f.number:
		return number(f, v.AsBigFloat().Text('f', 0))
	case f.kind == scalar:
		return text(v.AsString())
	case f.kind == object && v.Type().IsObjectType():
		return fieldsFromCty(f, v)
	}
	n := &node{}
	for it := v.ElementIterator(); it.Next(); {
		key, element := it.Element()
		switch {
		case f.kind == object:
			return fieldsFromCty(f, element)
		case f.kind != dictionary:
			n.items = append(n.items, fieldsFromCty(f, element))
		case !element.IsNull():
			n.put(key.AsString(), fromCty(&field{}, element))
		}
	}
	return n
}

func fieldsFromCty(f *field, v cty.Value) *node {
	n := &node{unknown: !v.IsKnown()}
	for _, inner := range f.fields {
		if v.IsKnown() && !v.IsNull() && v.Type().HasAttribute(inner.name) {
			n.set(inner.name, fromCty(inner, v.GetAttr(inner.name)))
		}
	}
	return n
}

// number takes 0 for no value, as SDKv2 does, unless it is a spelling of the field.
func number(f *field, digits string) *node {
	if digits == "0" && f.spelling != zero {
		return nil
	}
	return text(digits)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
