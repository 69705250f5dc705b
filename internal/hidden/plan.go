// Package hidden shows what rules keep out of a plan. It plans twice, and compares the two plans by address and path.
// A plan's JSON is not masked, so no value leaves this package.
package hidden

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Plan is what a plan does, by the address of each resource and output.
type Plan map[string]change

// change is one entry of `show -json`. Its values are JSON of any shape, and each mask has true where it applies.
type change struct {
	Actions         []string
	Before, After   any
	Unknown         any `json:"after_unknown"`
	BeforeSensitive any `json:"before_sensitive"`
	AfterSensitive  any `json:"after_sensitive"`
}

// Parse reads what `terraform show -json` prints for a plan file.
func Parse(text []byte) (Plan, error) {
	type resourceChange struct {
		Address, Deposed string
		Change           change
	}
	var shown struct {
		Format    string            `json:"format_version"`
		Resources []resourceChange  `json:"resource_changes"`
		Drift     []resourceChange  `json:"resource_drift"`
		Outputs   map[string]change `json:"output_changes"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	// The decoder's message can quote a value.
	if decoder.Decode(&shown) != nil || shown.Format == "" {
		return nil, errors.New("what `show -json` printed is not a plan")
	}
	if len(shown.Resources) == 0 {
		// A refresh-only plan has no changes. What it shows, and would store, is the drift.
		shown.Resources = shown.Drift
	}
	plan := Plan{}
	for _, resource := range shown.Resources {
		if resource.Deposed != "" {
			resource.Address += " (deposed object " + resource.Deposed + ")"
		}
		plan[resource.Address] = resource.Change
	}
	for name, output := range shown.Outputs {
		// No schema says whether an output's keys are secret, so it is compared as a whole.
		output.AfterSensitive = true
		plan["output."+name] = output
	}
	return plan, nil
}

// action is "no-op" for an address that the plan does not have.
func (c change) action() string {
	switch {
	case len(c.Actions) == 0:
		return "no-op"
	case slices.Contains(c.Actions, "create") && slices.Contains(c.Actions, "delete"):
		return "replace"
	}
	return strings.Join(c.Actions, " and ")
}

// edit is what a plan does at one path.
type edit struct {
	path                   cty.Path
	before, after, unknown any
}

// edits returns the deepest places where a change's two sides differ. A path stops at a string, so at a document too,
// at a list whose length changes, and where this change or other calls a value sensitive.
func (c change) edits(path cty.Path, other change) []edit {
	isUnknown := c.Unknown == true
	if !hasTrue(c.Unknown) && reflect.DeepEqual(c.Before, c.After) {
		return nil
	}
	isSensitive := slices.Contains([]bool{c.BeforeSensitive == true, c.AfterSensitive == true, other.BeforeSensitive == true, other.AfterSensitive == true}, true)
	var found []edit
	if !isSensitive && !isUnknown {
		for _, step := range c.steps() {
			found = append(found, c.at(step).edits(append(slices.Clip(path), step), other.at(step))...)
		}
	}
	if len(found) == 0 {
		return []edit{{path, c.Before, c.After, c.Unknown}}
	}
	return found
}

// steps leads to the keys of both sides, or to the items of two lists of one length. A null side counts as empty.
func (c change) steps() (steps []cty.PathStep) {
	keys, length := map[string]any{}, -1
	for _, side := range []any{c.Before, c.After, c.Unknown} {
		switch side := side.(type) {
		case map[string]any:
			maps.Copy(keys, side)
		case []any:
			if length >= 0 && length != len(side) {
				return nil
			}
			length = len(side)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		steps = append(steps, cty.GetAttrStep{Name: key})
	}
	for i := range length {
		steps = append(steps, cty.IndexStep{Key: cty.NumberIntVal(int64(i))})
	}
	return steps
}

func (c change) at(step cty.PathStep) change {
	child := func(v any) any {
		switch step := step.(type) {
		case cty.GetAttrStep:
			entries, _ := v.(map[string]any)
			return entries[step.Name]
		case cty.IndexStep:
			items, _ := v.([]any)
			if i, _ := step.Key.AsBigFloat().Int64(); int(i) < len(items) {
				return items[i]
			}
		}
		return nil
	}
	return change{Before: child(c.Before), After: child(c.After), Unknown: child(c.Unknown), BeforeSensitive: child(c.BeforeSensitive), AfterSensitive: child(c.AfterSensitive)}
}

func hasTrue(mask any) bool {
	switch mask := mask.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(mask)), hasTrue)
	case []any:
		return slices.ContainsFunc(mask, hasTrue)
	}
	return mask == true
}
