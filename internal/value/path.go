package value

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
)

// PathName writes path as a rule would have it, so that it can stand unquoted in an HCL list.
// A step that is neither a name nor an index, such as an item of a set, is written [*].
func PathName(path cty.Path) string {
	var text strings.Builder
	for _, next := range path {
		key, isKey := StepKey(next)
		_, isAttribute := next.(cty.GetAttrStep)
		switch {
		case isAttribute && isIdentifier(key):
			text.WriteString("." + key)
		case isKey:
			text.WriteString("[" + quote(key) + "]")
		case StepIndex(next) != NoIndex:
			text.WriteString("[" + strconv.Itoa(StepIndex(next)) + "]")
		default:
			text.WriteString("[*]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

func isIdentifier(name string) bool {
	for i, r := range name {
		letter := r == '_' || r < unicode.MaxASCII && unicode.IsLetter(r)
		if !letter && (i == 0 || !strings.ContainsRune("0123456789-", r)) {
			return false
		}
	}
	return name != ""
}

// quote uses only the escapes that Go and HCL share.
func quote(key string) string {
	var text strings.Builder
	for _, r := range key {
		switch {
		case r == '"' || r == '\\':
			text.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			text.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&text, `\U%08x`, r)
		default:
			fmt.Fprintf(&text, `\u%04x`, r)
		}
	}
	return `"` + strings.ReplaceAll(strings.ReplaceAll(text.String(), "${", "$${"), "%{", "%%{") + `"`
}

// StepKey returns the name or the key that a step has. An unknown or marked key is none.
func StepKey(s cty.PathStep) (string, bool) {
	switch s := s.(type) {
	case cty.GetAttrStep:
		return s.Name, true
	case cty.IndexStep:
		if s.Key.Type() == cty.String && Filled(s.Key) && !s.Key.IsMarked() {
			return s.Key.AsString(), true
		}
	}
	return "", false
}

// NoIndex is the index of a step that is not to a known position of a list.
const NoIndex = -1

// StepIndex returns the position that a step leads to, or NoIndex.
func StepIndex(s cty.PathStep) int {
	if s, ok := s.(cty.IndexStep); ok && s.Key.Type() == cty.Number && Filled(s.Key) && !s.Key.IsMarked() {
		index, _ := s.Key.AsBigFloat().Int64()
		return int(index)
	}
	return NoIndex
}

// At takes a name for a key and a key for a name, as providers do in requires_replace.
// It stops at a null, an unknown or a set on the way, and returns that.
func At(v cty.Value, path cty.Path) cty.Value {
	for _, step := range path {
		if !Filled(v) {
			return v
		}
		key := cty.DynamicVal
		switch step := step.(type) {
		case cty.GetAttrStep:
			key = cty.StringVal(step.Name)
		case cty.IndexStep:
			key = step.Key
		}
		switch {
		case v.Type().IsObjectType() && key.Type() == cty.String:
			v = v.AsValueMap()[key.AsString()]
		case v.Type().IsSetType() || !key.IsKnown():
			return v
		default:
			v, _ = cty.IndexStep{Key: key}.Apply(v)
		}
	}
	return v
}

// TopLevel returns the attribute that path starts with.
func TopLevel(path cty.Path) string {
	if len(path) == 0 {
		return ""
	}
	step, _ := path[0].(cty.GetAttrStep)
	return step.Name
}

// PathNames returns the paths as a rule would have them, in order and each once.
func PathNames(paths []cty.Path) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = PathName(path)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsItemStep reports whether a step leads to an item of a list or a set.
func IsItemStep(s cty.PathStep) bool {
	index, ok := s.(cty.IndexStep)
	return ok && index.Key.Type() != cty.String
}

// WithoutItems gives the path that a rule should have: a name looks through lists and sets, and an index can change.
func WithoutItems(path cty.Path) cty.Path {
	return slices.DeleteFunc(slices.Clone(path), IsItemStep)
}
