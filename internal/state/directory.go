package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// Directory finds the instance in state that an object from a trace stands for.
type Directory struct {
	state func() (State, error)
	token func(text cty.Value) string
	// byType holds each type's instances by their identities.
	byType map[string]map[string][]Instance
}

// NewDirectory calls pull at most once, and only when an instance is asked for. A nil pull gives an empty state.
// token returns one text for a string from state and for the same string as the trace has it.
func NewDirectory(pull func() (State, error), token func(text cty.Value) string) *Directory {
	if pull == nil {
		pull = func() (State, error) { return State{}, nil }
	}
	return &Directory{state: sync.OnceValues(pull), token: token, byType: map[string]map[string][]Instance{}}
}

// Find returns the only instance that has all the top-level strings of one of the objects. If state has moved on since,
// it returns the only instance with an object's id and names. A state that cannot be pulled has no instances.
func (d *Directory) Find(typeName string, fields schema.Object, objects ...wire.Object) (Instance, bool) {
	names := identifying(fields)
	if d.byType[typeName] == nil {
		d.byType[typeName] = map[string][]Instance{}
		state, _ := d.state()
		for _, instance := range state.Instances {
			if instance.Kind != schema.Resource || instance.Type != typeName {
				continue
			}
			for _, identity := range d.identities(fields, instance.part(fields, names)) {
				d.byType[typeName][identity] = append(d.byType[typeName][identity], instance)
			}
		}
	}
	var loose []Instance
	for _, object := range objects {
		part, err := object.Part(names)
		if object.IsNull() || err != nil {
			continue
		}
		for i, identity := range d.identities(fields, part) {
			switch found := d.byType[typeName][identity]; {
			case len(found) == 1 && i == 0:
				return found[0], true
			case len(found) == 1:
				loose = found
			}
		}
	}
	if loose == nil {
		return Instance{}, false
	}
	return loose[0], true
}

// identifying lists the attributes that an identity is made from.
func identifying(fields schema.Object) []string {
	var names []string
	for _, name := range fields.Names() {
		if field := fields[name]; field.Type == cty.String && !field.WriteOnly {
			names = append(names, name)
		}
	}
	for _, naming := range namings(fields) {
		names = append(names, value.TopLevel(naming[0]))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// identities returns a text for an object's names and top-level strings, and then one for its names and id alone, if it has any.
func (d *Directory) identities(fields schema.Object, object cty.Value) []string {
	describe := func(paths []cty.Path) (text string) {
		for _, path := range paths {
			if v, err := path.Apply(object); err == nil && value.Filled(v) && v.Type() == cty.String && v.AsString() != "" {
				text += fmt.Sprintf("%s=%q ", value.PathName(path), d.token(v))
			}
		}
		return text
	}
	var attributes []cty.Path
	for _, name := range identifying(fields) {
		attributes = append(attributes, cty.GetAttrPath(name))
	}
	named := describe(append(slices.Concat(namings(fields)...), cty.GetAttrPath("id")))
	whole := named + "with " + describe(attributes)
	if named == "" {
		return []string{whole}
	}
	return []string{whole, named}
}

// Condition returns a when that picks the instance of the objects, and no other instance in state.
func (d *Directory) Condition(typeName string, provider schema.Provider, objects ...wire.Object) (string, error) {
	fields, err := provider.Type(schema.Resource, typeName)
	if err != nil {
		return "", err
	}
	state, err := d.state()
	if err != nil {
		return "", errors.New("`state pull` failed, so its name is not known")
	}
	target, found := d.Find(typeName, fields, objects...)
	if !found {
		return "", errors.New("the state of this root module and workspace does not show which instance it is")
	}
	others := slices.DeleteFunc(slices.Clone(state.Instances), func(other Instance) bool {
		return other.Address == target.Address || other.Type != typeName
	})
	g := Ignoring{Targets: []Instance{target}, State: state, Provider: provider, Source: target.Provider}
	// The trial rule needs some path, and only its when is kept.
	anyPath := slices.DeleteFunc(fields.Names(), func(name string) bool { return fields[name].WriteOnly })[:1]
	return g.firstThatSpares(others, target, g.conditions(target, target.part(fields, fields.Names()), fields, nil), anyPath)
}

// Kinds returns the kinds of the Kubernetes manifests in state.
func (d *Directory) Kinds() []string {
	state, _ := d.state()
	var kinds []string
	for _, instance := range state.Instances {
		if kind := instance.ManifestKind(); kind != "" && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// ManifestKind returns the kind of Kubernetes object that the instance's manifest has, or "".
func (i Instance) ManifestKind() string {
	var manifest struct{ Value struct{ Kind string } }
	_ = json.Unmarshal(i.attributes["manifest"], &manifest) // Any other value has no kind.
	return manifest.Value.Kind
}
