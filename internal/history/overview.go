package history

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// Overview is what a list shows of a change.
type Overview struct {
	Table
	// Action is empty where no plan was accepted.
	Action contract.Action
	// Label is the name or else the id, as a cell would have it. A provider never sees an address.
	Label string
}

// Overview decodes all the steps of the change.
func (c *Change) Overview() Overview {
	overview := Overview{Table: c.table(), Label: c.label()}
	for _, s := range c.Steps[diagnose.Planning:] {
		switch {
		case s == nil || overview.Action != "":
		case s.Core().Request.Planned.IsNull():
			overview.Action = contract.Delete
		case s.RPC == wire.Plan && s.Core().Accepted():
			overview.Action = diagnose.ActionOf(s.Schema, s.Core())
		}
	}
	return overview
}

// label passes over what is null or unknown.
func (c *Change) label() string {
	for _, name := range []string{"name", "id"} {
		for _, s := range c.Steps {
			if s == nil || s.Schema[name] == nil || s.Schema[name].Type != cty.String {
				continue
			}
			for _, object := range slices.DeleteFunc(s.Core().Objects(), wire.Object.IsNull) {
				if v, err := object.Get(name); err == nil && value.Filled(v) {
					return name + " " + leafText(v)
				}
			}
		}
	}
	return ""
}

// Calls returns the IDs of the change's steps, in order.
func (c *Change) Calls() []string {
	var ids []string
	for _, s := range c.Steps {
		if s != nil {
			ids = append(ids, s.Call().ID())
		}
	}
	return ids
}

// IsAt reports whether the row is at one of the paths, inside one, or a document that holds one.
func (r Row) IsAt(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		// A set's item is [*] in a path, and has a number in a row.
		path, _, _ = strings.Cut(path, "[*]")
		return path != "" && isWithin(r.Path, path) || isWithin(path, r.Path)
	})
}

func isWithin(path, outer string) bool {
	rest, ok := strings.CutPrefix(path, outer)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
