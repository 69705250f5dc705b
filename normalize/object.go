package normalize

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/value"
)

// Encoded is an object as its sender wrote it. Only Decode may cost more than a look at an attribute's bytes.
type Encoded interface {
	Decode(name string) cty.Value
	// Raw returns bytes that are equal only for equal values, and that hold each ASCII text of the value.
	Raw(name string) []byte
	Lacks(name string) bool
	IsUnknown(name string) bool
	HoldsUnknown(name string) bool
	// Renormalized returns the strings that decoding alters, as they decode. cty keeps all text in Unicode's form NFC.
	Renormalized(name string) []string
}

// Patch holds the top-level attributes that were edited.
type Patch map[string]cty.Value

// Object is one view of a resource: what a peer sent, and a patch over that. Edits return a new Object.
// The zero Object is a view that the caller does not have.
type Object struct {
	schema Schema
	base   Encoded
	patch  Patch
	// err is the first edit that failed. Every object that is made from this one inherits it.
	err error
}

// Object returns a view of what a peer sent. It is null if encoded is nil.
func (r *Resource) Object(encoded Encoded) Object { return Object{schema: r.schema, base: encoded} }

// Patch returns the object that was sent, and the attributes to replace in it.
func (o Object) Patch() (Encoded, Patch, error) { return o.base, o.patch, o.err }

// IsNull reports whether there is no object.
func (o Object) IsNull() bool { return o.base == nil }

func (o Object) isGiven() bool { return o.schema != nil }

// Attr returns an attribute. In a null object it is null.
func (o Object) Attr(name string) cty.Value {
	if v, edited := o.patch[name]; edited {
		return v
	}
	switch {
	case o.schema[name] == nil:
		return cty.NullVal(cty.DynamicPseudoType)
	case o.IsNull():
		return cty.NullVal(o.schema[name].Type)
	default:
		return o.base.Decode(name)
	}
}

// only returns an object value that has just the named attributes, or null.
func (o Object) only(names ...string) cty.Value {
	if o.IsNull() {
		return cty.NullVal(o.schema.Only(names).Type())
	}
	attributes := make(map[string]cty.Value, len(names))
	for _, name := range names {
		attributes[name] = o.Attr(name)
	}
	return cty.ObjectVal(attributes)
}

func (o Object) lacks(name string) bool {
	if v, edited := o.patch[name]; edited {
		return v.IsNull()
	}
	return o.IsNull() || o.base.Lacks(name)
}

func (o Object) isUnknown(name string) bool {
	if v, edited := o.patch[name]; edited {
		return v.RawEquals(cty.UnknownVal(v.Type()))
	}
	return !o.IsNull() && o.base.IsUnknown(name)
}

func (o Object) holdsUnknown(name string) bool {
	if v, edited := o.patch[name]; edited {
		return !v.IsWhollyKnown()
	}
	return !o.IsNull() && o.base.HoldsUnknown(name)
}

func (o Object) hasUnknown() bool {
	for name := range o.schema {
		if o.holdsUnknown(name) {
			return true
		}
	}
	return false
}

// sameAttr decodes nothing unless one side was edited, so it may take two encodings of one value for different.
func (o Object) sameAttr(other Object, name string) bool {
	switch {
	case o.IsNull() || other.IsNull():
		return o.IsNull() && other.IsNull()
	case o.patch[name] != cty.NilVal || other.patch[name] != cty.NilVal:
		return o.Attr(name).RawEquals(other.Attr(name))
	default:
		return bytes.Equal(o.base.Raw(name), other.base.Raw(name))
	}
}

// differing returns, in order, the attributes that fail sameAttr.
func (o Object) differing(other Object) []string {
	var names []string
	for name := range o.schema {
		if !o.sameAttr(other, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// equals is core's test for a no-op. It tries the smallest attributes first.
func (o Object) equals(other Object) bool {
	if o.IsNull() || other.IsNull() {
		return false
	}
	if o.hasUnknown() || other.hasUnknown() {
		return false
	}
	names := o.differing(other)
	slices.SortStableFunc(names, func(a, b string) int { return len(o.base.Raw(a)) - len(o.base.Raw(b)) })
	return !slices.ContainsFunc(names, func(name string) bool { return !value.Same(o.Attr(name), other.Attr(name)) })
}

func (o Object) with(name string, v cty.Value) Object {
	ty := o.schema[name].Type
	if len(v.Type().TestConformance(ty)) > 0 {
		converted, err := convert.Convert(v, ty)
		if err != nil {
			// The library's message can quote the value.
			return o.failed(fmt.Errorf("the repaired value of %s does not fit the provider's schema", name))
		}
		v = converted
	}
	patch := Patch{}
	maps.Copy(patch, o.patch)
	patch[name] = v
	o.patch = patch
	return o
}

func (o Object) failed(err error) Object {
	if o.err == nil {
		o.err = err
	}
	return o
}

func (o Object) withNull(names ...string) Object {
	for _, name := range names {
		o = o.with(name, cty.NullVal(o.schema[name].Type))
	}
	return o
}

func (o Object) withAttrsOf(other Object, names ...string) Object {
	for _, name := range names {
		o = o.with(name, other.Attr(name))
	}
	return o
}

// Known returns the object with null for each unknown, which makes it fit to be the state in a Read.
func (o Object) Known() Object {
	for name := range o.schema {
		if o.holdsUnknown(name) {
			o = o.with(name, cty.UnknownAsNull(o.Attr(name)))
		}
	}
	return o
}

// Decoded is the Encoded for a caller that has an object's attributes as values. It needs every attribute of the schema.
type Decoded map[string]cty.Value

// Decode implements Encoded.
func (d Decoded) Decode(name string) cty.Value { return d[name] }

// Raw implements Encoded.
func (d Decoded) Raw(name string) []byte { return []byte(d[name].GoString()) }

// Lacks implements Encoded.
func (d Decoded) Lacks(name string) bool { return d[name].IsNull() }

// IsUnknown implements Encoded.
func (d Decoded) IsUnknown(name string) bool { return !d[name].IsKnown() }

// HoldsUnknown implements Encoded.
func (d Decoded) HoldsUnknown(name string) bool { return !d[name].IsWhollyKnown() }

// Renormalized implements Encoded.
func (d Decoded) Renormalized(string) []string { return nil }
