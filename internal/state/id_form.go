package state

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// idSeparators are all that an id's form may hold beside names, so that it shows nothing of a value.
const idSeparators = ":/|,_-.#@"

// IDForm returns a rule's id, as HCL, that gives the id of every instance of a type from its configurable attributes.
// It returns "" if there is no instance, or no such form.
func (d *Directory) IDForm(typeName string, fields schema.Object) string {
	state, _ := d.state()
	var forms []string
	for _, instance := range state.Instances {
		if instance.Kind != schema.Resource || instance.Type != typeName {
			continue
		}
		texts := map[string]string{}
		for name, v := range instance.part(fields, fields.Names()).AsValueMap() {
			isUsable := fields[name].Required || fields[name].Optional || name == normalize.IDAttribute
			if isUsable && value.IsPrimitive(v) && v.Type() != cty.Bool && !value.IsOmitted(v) {
				texts[name] = value.Text(v)
			}
		}
		forms = append(forms, formOfID(texts))
	}
	if forms = slices.Compact(forms); len(forms) != 1 || forms[0] == "" {
		return ""
	}
	return `"` + forms[0] + `"`
}

// formOfID reads the id from the left, and at each point takes the longest text that is there. Between attributes with
// the same text it takes the first by name.
func formOfID(texts map[string]string) string {
	var form strings.Builder
	for rest := texts[normalize.IDAttribute]; rest != ""; {
		best := ""
		for name, text := range texts {
			isBetter := len(text) > len(texts[best]) || len(text) == len(texts[best]) && name < best
			if name != normalize.IDAttribute && strings.HasPrefix(rest, text) && isBetter {
				best = name
			}
		}
		switch {
		case best != "":
			form.WriteString("${" + best + "}")
			rest = rest[len(texts[best]):]
		case strings.Contains(idSeparators, rest[:1]):
			form.WriteString(rest[:1])
			rest = rest[1:]
		default:
			return ""
		}
	}
	if !strings.Contains(form.String(), "$") {
		return ""
	}
	return form.String()
}
