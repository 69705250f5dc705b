package contract

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

// CheckResult returns the unknowns left in a result, each a reason for "invalid result object after apply".
func CheckResult(actual cty.Value) []Violation {
	var f findings
	f.unknownsLeft(nil, newNode(actual))
	return f.violations
}

func (f *findings) unknownsLeft(path cty.Path, value *node) {
	if !value.IsKnown() || value.Type().IsSetType() {
		if !value.IsWhollyKnown() {
			f.add(path, UnknownLeft, "is unknown in the result")
		}
		return
	}
	for _, child := range value.children() {
		f.unknownsLeft(value.into(path, child), child)
	}
}

// CheckWriteOnly returns the write-only attributes that are not null. Core rejects them in every reply.
func CheckWriteOnly(s schema.Object, state cty.Value) []Violation {
	var f findings
	f.writeOnly(nil, s, newNode(state))
	return f.violations
}

func (f *findings) writeOnly(path cty.Path, s schema.Object, object *node) {
	if !object.present() {
		return
	}
	for _, name := range s.Names() {
		if field := s[name]; field.WriteOnly || hasWriteOnly(field.Fields) {
			f.writeOnlyField(intoAttr(path, name), field, object.attr(name))
		}
	}
}

func (f *findings) writeOnlyField(path cty.Path, field *schema.Field, value *node) {
	switch {
	case value.IsNull():
	case field.WriteOnly:
		f.add(path, WriteOnlyReturned, "is write-only, and came back with a value")
	case field.Nesting == schema.Single || field.Nesting == schema.Group:
		f.writeOnly(path, field.Fields, value)
	case field.Nesting == schema.Set:
		var inside findings
		for _, item := range value.children() {
			inside.writeOnly(nil, field.Fields, item)
		}
		if inside.violations != nil {
			f.add(path, WriteOnlyReturned, "is write-only, and came back with a value")
		}
	default:
		for _, item := range value.children() {
			f.writeOnly(value.into(path, item), field.Fields, item)
		}
	}
}

func hasWriteOnly(s schema.Object) bool {
	for _, field := range s {
		if field.WriteOnly || hasWriteOnly(field.Fields) {
			return true
		}
	}
	return false
}
