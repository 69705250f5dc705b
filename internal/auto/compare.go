package auto

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// part decodes some attributes. A value that does not decode ends auto's work on the call, by a panic that Serve catches.
func part(object wire.Object, names []string) cty.Value {
	decoded, err := object.Part(names)
	if err != nil {
		panic(err)
	}
	return decoded
}

// beside returns the root of a walk over some attributes of subject, with model, the prior state and the configuration beside them.
func (c call) beside(subject, model cty.Value, names []string) walk.Site {
	prior, config := cty.NullVal(c.Schema.Only(names).Type()), cty.NullVal(c.Schema.Only(names).Type())
	if c.request.RPC != wire.Read {
		prior, config = part(c.request.Prior, names), part(c.request.Config, names)
	}
	return walk.Site{
		Declared: c.Schema.Only(names).Type(), Value: subject, Others: []cty.Value{model, prior, config},
		// The two stand where a result and its plan would.
		Frame:   walk.Frame{Subject: walk.Result, Model: walk.Shown, Beside: []walk.View{walk.Shown, walk.Prior, walk.Config}},
		Pairing: repair.Resource{Schema: c.Schema, Judge: c.Judge}.Pairing(),
	}
}

// attributesOf returns the top-level attributes that violations are in, each once.
func attributesOf(violations []contract.Violation) []string {
	var paths []cty.Path
	for _, violation := range violations {
		paths = append(paths, violation.Path)
	}
	return attributesAt(paths)
}

func attributesAt(paths []cty.Path) []string {
	var names []string
	for _, path := range paths {
		if name := value.TopLevel(path); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// fits is core's test of a later value against an earlier. To core, a key that holds null is not the same as no key.
func fits(earlier, later cty.Value) bool {
	return value.CanBecome(earlier, later) && (earlier == cty.NilVal) == (later == cty.NilVal)
}

// hasPartsOfModel reports whether a value can be compared with its model key by key, or item by item.
func hasPartsOfModel(site walk.Site) bool {
	return value.IsKeyed(site.Value) && value.IsKeyed(site.Model()) || hasItemsOfModel(site)
}

// hasItemsOfModel reports whether a sequence can be compared with its model item by item, as core would pair them.
func hasItemsOfModel(site walk.Site) bool {
	if !value.IsSequence(site.Value) || !value.IsSequence(site.Model()) || site.Value.LengthInt() != site.Model().LengthInt() {
		return false
	}
	return !slices.ContainsFunc(site.Rows()[:site.Value.LengthInt()], func(row *walk.Row) bool {
		switch {
		case row.Model().Value == cty.NilVal:
			return true
		case value.IsSet(site.Value):
			// Two texts in a set are two items, not one item that changed.
			return !value.IsContainer(row.Own.Value)
		default:
			return row.Own.Index != row.Model().Index
		}
	})
}

func (c call) isBlock(path cty.Path) bool {
	field, exact := c.Schema.At(path)
	return exact && field.Block
}

// isSettable reports whether a configuration could set the place, or what holds it.
func (c call) isSettable(path cty.Path) bool {
	field, _ := c.Schema.At(path)
	return field.Block || field.Optional || field.Required
}
