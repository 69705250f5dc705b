package contract

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/schema"
)

// Action is what a plan does to a resource.
type Action string

// The actions.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// PlanAction returns the action that core derives from a plan of a whole resource. A provider cannot see the other
// causes of a replacement, such as a taint or -replace.
func PlanAction(s schema.Object, prior, planned cty.Value, requiresReplace []cty.Path) Action {
	switch {
	case prior.IsNull() && planned.IsNull():
		return NoOp
	case prior.IsNull():
		return Create
	case planned.IsNull():
		return Delete
	}
	before, after := newNode(prior), newNode(planned)
	forces := func(path cty.Path) bool {
		was, _ := follow(before, path)
		now, _ := follow(after, path)
		// A write-only value is null on both sides, so core takes the provider's word that it changed.
		return !equal(was, now) || isWriteOnly(s, path)
	}
	switch {
	case slices.ContainsFunc(requiresReplace, forces):
		return Replace
	case equal(prior, planned):
		return NoOp
	default:
		return Update
	}
}

// MayBecome reports whether core lets a re-plan have the action final where the first plan had a.
// The re-plan of a replacement has no prior state, so it is a create.
func (a Action) MayBecome(final Action) bool {
	return a == final || a == Update && final == NoOp || a == Replace && final == Create
}

// CheckReplacePaths returns the requires_replace paths that lead nowhere in both the prior state and the plan.
// Each makes the plan invalid, whatever legacy_type_system says.
func CheckReplacePaths(prior, planned cty.Value, requiresReplace []cty.Path) []Violation {
	if prior.IsNull() || planned.IsNull() {
		return nil
	}
	var f findings
	before, after := newNode(prior), newNode(planned)
	for _, path := range requiresReplace {
		_, inPrior := follow(before, path)
		if _, inPlan := follow(after, path); !inPrior && !inPlan {
			f.add(path, BadReplacePath, "forces a replacement, and is in neither the state nor the plan")
		}
	}
	return f.violations
}

func equal(a, b cty.Value) bool {
	return a.Equals(b).RawEquals(cty.True)
}

// follow reads a path as an expression would, where a.b and a["b"] are one. It returns null if the path leads nowhere.
func follow(value *node, path cty.Path) (cty.Value, bool) {
	for _, step := range path {
		value = takeStep(value, step)
		if value == nil {
			return cty.NullVal(cty.DynamicPseudoType), false
		}
	}
	return value.Value, true
}

func takeStep(from *node, step cty.PathStep) *node {
	var key cty.Value
	switch step := step.(type) {
	case cty.GetAttrStep:
		key = cty.StringVal(step.Name)
	case cty.IndexStep:
		key = step.Key
	}
	text, err := convert.Convert(key, cty.String)
	switch ty := from.Type(); {
	case err != nil || !newNode(text).present() || ty.IsSetType() || ty.IsPrimitiveType():
		return nil
	case !from.IsKnown():
		return newNode(cty.DynamicVal)
	case from.keyed():
		return from.named(text.AsString())
	case key.Type() != cty.Number:
		return nil
	}
	if index, _ := key.AsBigFloat().Int64(); index >= 0 && index < int64(len(from.children())) {
		return from.items[index]
	}
	return nil
}

func isWriteOnly(s schema.Object, path cty.Path) bool {
	for _, step := range path {
		if attr, ok := step.(cty.GetAttrStep); ok {
			field := s[attr.Name]
			if field == nil || field.WriteOnly {
				return field != nil
			}
			s = field.Fields
		}
	}
	return false
}
