// Package state reads the instances in core's state, and relates their addresses to rules. A provider never sees
// an address, so this is for commands only.
package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
)

const (
	stateVersion = 4
	nearestShown = 3
)

// Instance is one instance of a resource or a data source.
type Instance struct {
	Address string
	Kind    schema.Kind
	Type    string
	// Provider is HOST/NAMESPACE/TYPE.
	Provider string

	attributes map[string]json.RawMessage
	// sensitive are the paths that the configuration marks so. The schema has more.
	sensitive []cty.Path
}

type storedResource struct {
	Module, Mode, Type, Name, Provider string
	Instances                          []struct {
		Key        *ctyjson.SimpleJSONValue `json:"index_key"`
		Deposed    string
		Attributes map[string]json.RawMessage
		Sensitive  [][]storedStep `json:"sensitive_attributes"`
	}
}

// storedStep has an attribute's name, or a key or an index with its type.
type storedStep struct {
	Value json.RawMessage
}

// Parse reads what `terraform state pull` prints, which is nothing where there is no state.
func Parse(text []byte) ([]Instance, error) {
	var stored struct {
		Version   int
		Resources []storedResource
	}
	if strings.TrimSpace(string(text)) == "" {
		return nil, nil
	}
	// The decoder's message can quote a value.
	if json.Unmarshal(text, &stored) != nil {
		return nil, errors.New("what `state pull` printed is not a state")
	}
	if stored.Version != stateVersion {
		return nil, fmt.Errorf("the state has format %d, and this tfshim reads format %d", stored.Version, stateVersion)
	}
	var instances []Instance
	for _, resource := range stored.Resources {
		instances = append(instances, resource.instances()...)
	}
	return instances, nil
}

func (r storedResource) instances() []Instance {
	common := Instance{Address: r.Type + "." + r.Name, Kind: schema.Resource, Type: r.Type}
	if r.Mode == "data" {
		common.Address, common.Kind = "data."+common.Address, schema.Data
	}
	if r.Module != "" {
		common.Address = r.Module + "." + common.Address
	}
	_, provider, _ := strings.Cut(r.Provider, `provider["`)
	common.Provider, _, _ = strings.Cut(provider, `"`)

	var instances []Instance
	for _, stored := range r.Instances {
		if stored.Deposed != "" {
			continue
		}
		instance := common
		instance.attributes = stored.Attributes
		switch {
		case stored.Key == nil:
		case stored.Key.Type() == cty.String:
			instance.Address += "[" + rules.Quote(stored.Key.AsString()) + "]"
		case stored.Key.Type() == cty.Number:
			instance.Address += "[" + stored.Key.AsBigFloat().Text('f', 0) + "]"
		}
		for _, steps := range stored.Sensitive {
			instance.sensitive = append(instance.sensitive, pathOf(steps))
		}
		instances = append(instances, instance)
	}
	return instances
}

// pathOf stops at a step that it cannot read, and so covers more.
func pathOf(steps []storedStep) cty.Path {
	var path cty.Path
	for _, step := range steps {
		var name string
		if json.Unmarshal(step.Value, &name) == nil {
			path = path.GetAttr(name)
			continue
		}
		key, err := ctyjson.Unmarshal(step.Value, cty.DynamicPseudoType)
		if err != nil || !key.Type().IsPrimitiveType() {
			break
		}
		path = path.Index(key)
	}
	return path
}

// part returns an object of some attributes. One that an older version of the provider stored keeps the shape that it has.
func (i Instance) part(fields schema.Object, names []string) cty.Value {
	values := map[string]cty.Value{}
	for _, name := range names {
		field := fields[name]
		if field == nil {
			continue
		}
		values[name] = cty.NullVal(field.Type)
		var loose ctyjson.SimpleJSONValue
		if typed, err := ctyjson.Unmarshal(i.attributes[name], field.Type); err == nil {
			values[name] = typed
		} else if loose.UnmarshalJSON(i.attributes[name]) == nil {
			values[name] = loose.Value
		}
	}
	return cty.ObjectVal(values)
}

// Find returns the instance at an address, or an error that names the nearest ones.
func Find(instances []Instance, address string) (Instance, error) {
	address = strings.TrimSpace(address)
	addresses := make([]string, len(instances))
	for i, instance := range instances {
		if instance.Address == address {
			return instance, nil
		}
		addresses[i] = instance.Address
	}
	if len(instances) == 0 {
		return Instance{}, errors.New("the state is empty. Apply first, or select another workspace")
	}
	// With the key left out, a short address of another resource may be fewer letters away.
	if keyed := slices.DeleteFunc(slices.Clone(addresses), func(known string) bool { return !strings.HasPrefix(known, address+"[") }); len(keyed) > 0 {
		addresses = keyed
	}
	return Instance{}, fmt.Errorf("the state has no instance %s. In a shell, put an address in single quotes. The nearest are:\n  %s",
		address, strings.Join(nearest(address, addresses), "\n  "))
}

func nearest(given string, known []string) []string {
	distances := map[string]int{}
	for _, candidate := range known {
		distances[candidate] = levenshtein.Distance(given, candidate, nil)
	}
	sorted := slices.SortedFunc(slices.Values(known), func(a, b string) int { return cmp.Or(distances[a]-distances[b], strings.Compare(a, b)) })
	sorted = slices.Compact(sorted)
	return sorted[:min(len(sorted), nearestShown)]
}

// Selection is the instances that one rule is for.
type Selection struct {
	// Rule is where its block starts, as FILE:LINE.
	Rule      string   `json:"rule"`
	Addresses []string `json:"addresses"`
}

// Select returns a Selection for each rule of the provider at address, in the order of the rules.
func Select(instances []Instance, address string, set rules.Set, provider schema.Provider) ([]Selection, error) {
	selected, bound := map[string][]string{}, map[[2]string][]*rules.Rule{}
	for _, instance := range instances {
		if instance.Provider != address || !set.Names(instance.Kind, instance.Type) {
			continue
		}
		fields, err := provider.Type(instance.Kind, instance.Type)
		if err != nil {
			return nil, err
		}
		key := [2]string{string(instance.Kind), instance.Type}
		if _, known := bound[key]; !known {
			bound[key] = set.For(instance.Kind, instance.Type, fields)
		}
		for _, rule := range bound[key] {
			if !rule.BuiltIn && (rule.When == nil || rule.When.Judge(instance.part(fields, rule.When.Names).AsValueMap()).RawEquals(cty.True)) {
				selected[rule.Origin] = append(selected[rule.Origin], instance.Address)
			}
		}
	}
	selections := []Selection{}
	for _, rule := range set.Rules {
		selections = append(selections, Selection{Rule: rule.Origin, Addresses: append([]string{}, selected[rule.Origin]...)})
	}
	return selections, nil
}
