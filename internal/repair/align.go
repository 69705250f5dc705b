package repair

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Alignment is the verb align, for one data source.
type Alignment struct {
	Verb *normalize.Verb
	// Own is the data source's schema as upstream has it, and Shown as core has it.
	Own, Shown, Added schema.Object
	// WhyNot is set for a data source that cannot be aligned, and so is left as it is.
	WhyNot string
}

// Align returns nil for a data source that no rule names.
func Align(set rules.Set, schemas *wire.Schemas, name string) (*Alignment, error) {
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
	a := &Alignment{Verb: set.For(schema.Data, name, own)[0].Verbs[0], Own: own, Shown: own.Only(own.Names())}
	a.WhyNot = rules.WhyNotAligned(name, own, resource)
	if a.WhyNot == "" {
		a.Added = schema.Align(own, resource).Added
	}
	for name, field := range a.Added {
		a.Shown[name] = field
	}
	return a, nil
}

// AlignedSchemas returns the reply to GetSchema for core.
func AlignedSchemas(set rules.Set, schemas *wire.Schemas, reply []byte) ([]byte, error) {
	added := map[string]schema.Object{}
	for _, name := range schemas.Types(schema.Data) {
		a, err := Align(set, schemas, name)
		if err != nil {
			return nil, err
		}
		if a != nil && len(a.Added) > 0 {
			added[name] = a.Added
		}
	}
	if len(added) == 0 {
		return reply, nil
	}
	return schemas.WithDataAttributes(added)
}

// SetByUser rejects a configuration that sets an added attribute. Core leaves that check to the provider.
func (a *Alignment) SetByUser(config wire.Object) []wire.Diagnostic {
	var errs []wire.Diagnostic
	for _, name := range a.Added.Names() {
		if !config.Lacks(name) {
			errs = append(errs, wire.Diagnostic{
				Severity: wire.Error, Summary: "Unsupported argument",
				Detail: fmt.Sprintf("The data source does not take %q. It is there only so that align (%s) can match the resource's type.", name, a.Verb.Origin),
			})
		}
	}
	return errs
}

// Pad gives upstream's state the shown type. It returns the attributes that it added or widened too.
func (a *Alignment) Pad(state wire.Object) (wire.Object, []cty.Path, error) {
	if state.IsNull() || len(a.Added) == 0 {
		return state, nil, nil
	}
	padded := state.As(a.Shown)
	var paths []cty.Path
	for name, field := range a.Added {
		paths = append(paths, cty.GetAttrPath(name))
		if a.Own[name] == nil {
			continue
		}
		value, err := state.Get(name)
		if err == nil {
			padded, err = padded.With(name, normalize.Widen(value, field.Type))
		}
		if err != nil {
			return state, nil, err
		}
	}
	return padded, paths, nil
}
