package shim

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// alignment is the verb align, for one data source.
type alignment struct {
	verb *rules.Verb
	// own is the data source's schema as upstream has it, and shown as core has it.
	own, shown, added schema.Object
	// whyNot is set for a data source that cannot be aligned, and so is left as it is.
	whyNot string
}

// align returns nil for a data source that no rule names.
func align(set rules.Set, schemas *wire.Schemas, name string) (*alignment, error) {
	if !set.Names(schema.Data, name) {
		return nil, nil
	}
	own, err := schemas.Type(schema.Data, name)
	if err != nil || own == nil {
		return nil, err
	}
	resource, err := schemas.Type(schema.Resource, name)
	if err != nil {
		return nil, err
	}
	a := &alignment{verb: set.For(schema.Data, name, own)[0].Verbs[0], own: own, shown: own.Only(own.Names())}
	if a.whyNot = rules.WhyNotAligned(name, own, resource); a.whyNot == "" {
		a.added = schema.Align(own, resource).Added
	}
	for name, field := range a.added {
		a.shown[name] = field
	}
	return a, nil
}

// alignedSchemas returns the reply to GetSchema for core.
func alignedSchemas(set rules.Set, schemas *wire.Schemas, reply []byte) ([]byte, error) {
	added := map[string]schema.Object{}
	for _, name := range schemas.Types(schema.Data) {
		a, err := align(set, schemas, name)
		if err != nil {
			return nil, err
		}
		if a != nil && len(a.added) > 0 {
			added[name] = a.added
		}
	}
	if len(added) == 0 {
		return reply, nil
	}
	return schemas.WithDataAttributes(added)
}

// setByUser rejects a configuration that sets an added attribute. Core leaves that check to the provider.
func (a *alignment) setByUser(config wire.Object) []wire.Diagnostic {
	var errs []wire.Diagnostic
	for _, name := range a.added.Names() {
		if !config.Lacks(name) {
			errs = append(errs, wire.Diagnostic{
				Severity: wire.Error, Summary: "Unsupported argument",
				Detail: fmt.Sprintf("The data source does not take %q. It is there only so that align (%s) can match the resource's type.", name, a.verb.Origin),
			})
		}
	}
	return errs
}

// pad gives upstream's state the shown type. It returns the attributes that it added or widened too.
func (a *alignment) pad(state wire.Object) (wire.Object, []cty.Path, error) {
	if state.IsNull() || len(a.added) == 0 {
		return state, nil, nil
	}
	padded := state.As(a.shown)
	var paths []cty.Path
	for name, field := range a.added {
		paths = append(paths, cty.GetAttrPath(name))
		if a.own[name] == nil {
			continue
		}
		value, err := state.Get(name)
		if err == nil {
			padded, err = padded.With(name, widen(value, field.Type))
		}
		if err != nil {
			return state, nil, err
		}
	}
	return padded, paths, nil
}

// widen adds, as nulls, the attributes that ty has and v lacks.
func widen(v cty.Value, ty cty.Type) cty.Value {
	switch {
	case !v.IsKnown():
		return cty.UnknownVal(ty)
	case v.IsNull():
		return cty.NullVal(ty)
	case ty.IsObjectType():
		had, attributes := v.AsValueMap(), map[string]cty.Value{}
		for name, attributeType := range ty.AttributeTypes() {
			attributes[name] = widen(had[name], attributeType)
		}
		return cty.ObjectVal(attributes)
	case ty.IsMapType():
		entries := v.AsValueMap()
		for key, entry := range entries {
			entries[key] = widen(entry, ty.ElementType())
		}
		return normalize.Site{Declared: ty}.Set(cty.ObjectVal(entries)).Value
	case ty.IsCollectionType():
		items := v.AsValueSlice()
		for i, item := range items {
			items[i] = widen(item, ty.ElementType())
		}
		return normalize.Site{Declared: ty}.SetItems(items, ty).Value
	default:
		return v
	}
}
