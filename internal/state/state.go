// Package state reads the instances in core's state, and relates their addresses to rules. A provider never sees
// an address, so this is for commands only.
package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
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

// State is what commands need of core's state.
type State struct {
	Instances []Instance
	// secrets are the strings and numbers that state marks as sensitive, in outputs and in instances.
	secrets []string
}

// Instance is one instance of a resource or a data source.
type Instance struct {
	Address string
	Kind    schema.Kind
	Type    string
	// Provider is HOST/NAMESPACE/TYPE.
	Provider string
	// Tainted says that the next apply would replace the instance.
	Tainted bool

	attributes map[string]json.RawMessage
	// sensitive are the paths that the configuration marks as sensitive. The schema may mark others.
	sensitive []cty.Path
}

// IsBuiltIn reports whether the instance's provider is a part of core.
func (i Instance) IsBuiltIn() bool { return strings.HasPrefix(i.Provider, "terraform.io/builtin/") }

type storedResource struct {
	Module, Mode, Type, Name, Provider string
	Instances                          []struct {
		Key *ctyjson.SimpleJSONValue `json:"index_key"`
		// Provider stands in for the resource's, where OpenTofu's provider block has for_each.
		Provider   string
		Deposed    string
		Status     string
		Attributes map[string]json.RawMessage
		Sensitive  [][]storedStep `json:"sensitive_attributes"`
	}
}

// storedStep has an attribute's name, or a key or an index with its type.
type storedStep struct {
	Value json.RawMessage
}

// Parse reads what `terraform state pull` prints, which is nothing where there is no state.
func Parse(text []byte) (State, error) {
	var stored struct {
		Version   int
		Resources []storedResource
		Outputs   map[string]struct {
			Value     json.RawMessage
			Sensitive bool
		}
	}
	if strings.TrimSpace(string(text)) == "" {
		return State{}, nil
	}
	// The decoder's message can quote a value.
	if json.Unmarshal(text, &stored) != nil {
		return State{}, errors.New("what `state pull` printed is not a state")
	}
	if stored.Version != stateVersion {
		return State{}, fmt.Errorf("the state has format %d, and this tfshim reads format %d", stored.Version, stateVersion)
	}
	var s State
	for _, resource := range stored.Resources {
		s.Instances = append(s.Instances, resource.instances()...)
	}
	for _, instance := range s.Instances {
		s.secrets = append(s.secrets, instance.markedTexts()...)
	}
	for _, output := range stored.Outputs {
		if output.Sensitive {
			s.secrets = append(s.secrets, textsInJSON(output.Value, nil)...)
		}
	}
	return s, nil
}

func (r storedResource) instances() []Instance {
	common := Instance{Address: r.Type + "." + r.Name, Kind: schema.Resource, Type: r.Type}
	if r.Mode == "data" {
		common.Address, common.Kind = "data."+common.Address, schema.Data
	}
	if r.Module != "" {
		common.Address = r.Module + "." + common.Address
	}

	var instances []Instance
	for _, stored := range r.Instances {
		if stored.Deposed != "" {
			continue
		}
		instance := common
		instance.attributes, instance.Tainted = stored.Attributes, stored.Status == "tainted"
		_, provider, _ := strings.Cut(cmp.Or(stored.Provider, r.Provider), `provider["`)
		instance.Provider, _, _ = strings.Cut(provider, `"`)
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

// pathOf stops at a step that it cannot read. The shorter path then marks more as sensitive, which is the safe side.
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

// part returns an object of some attributes. An attribute that no longer fits the schema, as after an upgrade, keeps its stored shape.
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

// Find returns the instances at an address, in which [*] stands for any key, or an error that names the nearest ones.
// They are all of one resource block.
func (s State) Find(address string) ([]Instance, error) {
	address = strings.TrimSpace(address)
	pattern := addressPattern(address)
	var found []Instance
	var addresses []string
	for _, instance := range s.Instances {
		if pattern.MatchString(instance.Address) {
			found = append(found, instance)
		}
		addresses = append(addresses, instance.Address)
	}
	if len(found) > 0 {
		return found, nil
	}
	if len(addresses) == 0 {
		return nil, errors.New("the state is empty. Apply first, or select another workspace")
	}
	// With the key left out, a short address of another resource may be fewer letters away.
	if keyed := slices.DeleteFunc(slices.Clone(addresses), func(known string) bool { return !strings.HasPrefix(known, address+"[") }); len(keyed) > 0 {
		addresses = keyed
	}
	return nil, fmt.Errorf("the state has no instance %s. In a shell, put an address in single quotes; [*] stands for any key. The nearest are:\n  %s",
		address, strings.Join(nearest(address, addresses), "\n  "))
}

// addressPattern leaves a [*] inside a quoted key as text.
func addressPattern(address string) *regexp.Regexp {
	const quoted = `"(?:\\.|[^"\\])*"`
	pattern := regexp.MustCompile(`(?s)`+quoted+`|\[\*\]|.`).ReplaceAllStringFunc(strings.ToValidUTF8(address, "?"), func(part string) string {
		if part == "[*]" {
			return `(?:\[(?:\d+|` + quoted + `)\])?`
		}
		return regexp.QuoteMeta(part)
	})
	return regexp.MustCompile("^" + pattern + "$")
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
