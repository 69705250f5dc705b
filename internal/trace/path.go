package trace

import "github.com/zclconf/go-cty/cty"

type path []step

// step has one of its fields.
type step struct {
	Name  *string `json:"name,omitempty"`
	Key   *string `json:"key,omitempty"`
	Index *int64  `json:"index,omitempty"`
}

// encodePath takes a path from the protocol, which has no steps into sets.
func encodePath(steps cty.Path) (encoded path) {
	for _, next := range steps {
		switch next := next.(type) {
		case cty.GetAttrStep:
			encoded = append(encoded, step{Name: &next.Name})
		case cty.IndexStep:
			if next.Key.Type() == cty.String {
				encoded = append(encoded, step{Key: new(next.Key.AsString())})
			} else {
				index, _ := next.Key.AsBigFloat().Int64()
				encoded = append(encoded, step{Index: &index})
			}
		}
	}
	return encoded
}

func (p path) decode() (steps cty.Path) {
	for _, next := range p {
		switch {
		case next.Name != nil:
			steps = steps.GetAttr(*next.Name)
		case next.Key != nil:
			steps = steps.IndexString(*next.Key)
		case next.Index != nil:
			steps = steps.Index(cty.NumberIntVal(*next.Index))
		}
	}
	return steps
}
