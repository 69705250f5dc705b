package history

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// Table is one resource's objects side by side, at the paths where they differ.
type Table struct {
	Provider string   `json:"provider"`
	Type     string   `json:"type"`
	Columns  []Column `json:"columns"`
	Rows     []Row    `json:"rows"`
}

// Column is one object, and the call that it is from.
type Column struct {
	Name string `json:"name"`
	Call string `json:"call"`
	// Null says that there was no object, or no reply.
	Null bool `json:"null,omitempty"`
}

// Row has a cell for each column.
type Row struct {
	Path  string `json:"path"`
	Cells []Cell `json:"cells"`
}

// Cell is a value as text: a literal, a digest, "(unknown)", "(below)" for what has rows of its own, or "-" for nothing.
type Cell struct {
	Value string `json:"value"`
	// Upstream is what the provider said, where the shim changed it.
	Upstream string `json:"upstream,omitempty"`
}

const (
	configColumn = "config"

	nothing   = "-"
	unknown   = "(unknown)"
	something = "(below)"
)

// SideBySide returns the table of the resource that a call is about. It holds only the calls that can be about the same one.
func SideBySide(t *trace.Trace, id string) (Table, error) {
	wanted, err := findCall(t, id)
	if err != nil {
		return Table{}, err
	}
	h, err := Load(t, func(call *trace.Call) bool { return call.Type == wanted.Type && mayShareResource(call, wanted) })
	if err != nil {
		return Table{}, err
	}
	for _, c := range h.Changes {
		if slices.ContainsFunc(c.Steps[:], func(s *Step) bool { return s != nil && s.Call().ID() == id }) {
			return c.table(), nil
		}
	}
	return Table{}, fmt.Errorf("call %s has no values to show: only a %s, %s or %s that ended has", id, wire.Read, wire.Plan, wire.Apply)
}

func findCall(t *trace.Trace, id string) (found *trace.Call, err error) {
	t, err = t.Comparable()
	if err != nil {
		return nil, err
	}
	errFound := errors.New("found")
	err = t.Read(trace.Visitor{Call: func(call *trace.Call) error {
		found = call
		if call.ID() == id {
			return errFound
		}
		return nil
	}})
	switch {
	case errors.Is(err, errFound):
		return found, nil
	case err != nil:
		return nil, err
	default:
		return nil, fmt.Errorf("the trace has no call %s; `tfshim trace show` lists them", id)
	}
}

// mayShareResource goes by the attribute id, where there is one.
func mayShareResource(a, b *trace.Call) bool {
	return string(a.Request.Prior["id"]) == string(b.Request.Prior["id"])
}

func (c *Change) table() Table {
	table := Table{Provider: c.First().Process.Provider, Type: c.First().Type, Rows: []Row{}}
	all := outline{parents: map[string]string{}, leaves: map[string]bool{}, holders: map[string]bool{}}
	var shown, said []flat
	add := func(name string, s *Step, object, upstreams wire.Object) {
		table.Columns = append(table.Columns, Column{name, s.Call().ID(), object.IsNull()})
		shown, said = append(shown, all.flatten(object)), append(said, all.flatten(upstreams))
	}
	addReply := func(name string, s *Step) {
		upstreams := s.Core().Reply.State
		if i := slices.IndexFunc(s.Made(), func(made wire.Messages) bool { return made.Request.RPC == s.RPC }); i >= 0 {
			upstreams = s.Made()[i].Reply.State
		}
		add(name, s, s.Core().Reply.State, upstreams)
	}
	if s := c.Steps[diagnose.Reading]; s != nil {
		add("stored", s, s.Core().Request.Prior, s.Core().Request.Prior)
		addReply("prior", s)
	} else {
		add("prior", c.First(), c.First().Core().Request.Prior, c.First().Core().Request.Prior)
	}
	configured := false
	for i, name := range []string{"first plan", "re-plan", "result"} {
		s := c.Steps[diagnose.Planning+diagnose.Stage(i)]
		if s == nil {
			continue
		}
		if !configured {
			add(configColumn, s, s.Core().Request.Config, s.Core().Request.Config)
		}
		configured = true
		addReply(name, s)
	}

	for _, path := range slices.Sorted(maps.Keys(all.leaves)) {
		if row, differs := table.row(path, shown, said); differs && all.needsRow(row) {
			row.Path = mask.WithDigests(row.Path)
			table.Rows = append(table.Rows, row)
		}
	}
	return table
}

// row does not count it as a difference that the configuration leaves a value to the provider.
func (s Table) row(path string, shown, said []flat) (Row, bool) {
	row, values, repaired := Row{Path: path}, map[string]bool{}, false
	for i, column := range s.Columns {
		cell := Cell{Value: shown[i].at(path)}
		if upstreams := said[i].at(path); upstreams != cell.Value {
			cell.Upstream, repaired = upstreams, true
		}
		if !column.Null && (column.Name != configColumn || cell.Value != nothing) {
			values[cell.Value] = true
		}
		row.Cells = append(row.Cells, cell)
	}
	return row, repaired || len(values) > 1
}

// outline is the paths of all the columns. A path can be a leaf in one column and hold other paths in the next.
type outline struct {
	parents         map[string]string
	leaves, holders map[string]bool
}

// needsRow is false for a path that only holds other rows or is unknown, since those rows show the unknown.
func (o outline) needsRow(row Row) bool {
	return !o.holders[row.Path] || slices.ContainsFunc(row.Cells, func(cell Cell) bool {
		return cell.Value != nothing && cell.Value != unknown && cell.Value != something
	})
}

// flat is one object's texts by path.
type flat struct {
	outline
	texts map[string]string
}

func (f flat) at(path string) string {
	if text, ok := f.texts[path]; ok {
		return text
	}
	for ; path != ""; path = f.parents[path] {
		if f.texts[path] == unknown {
			return unknown
		}
	}
	return nothing
}

// flatten numbers a set's items as they sort.
func (o outline) flatten(object wire.Object) flat {
	f := flat{o, map[string]string{}}
	var walk func(path cty.Path, parent string, v cty.Value)
	walk = func(path cty.Path, parent string, v cty.Value) {
		if v.IsNull() {
			return
		}
		name, before, index := value.PathName(path), len(f.texts), int64(0)
		if value.IsContainer(v) {
			for key, child := range v.Elements() {
				switch {
				case v.Type().IsObjectType():
					walk(path.GetAttr(key.AsString()), name, child)
				case v.Type().IsMapType():
					walk(path.Index(key), name, child)
				default:
					walk(path.Index(cty.NumberIntVal(index)), name, child)
				}
				index++
			}
		}
		o.parents[name] = parent
		switch {
		case len(f.texts) > before:
			f.texts[name], o.holders[name] = something, true
		case len(path) > 0:
			f.texts[name], o.leaves[name] = leafText(v), true
		}
	}
	if value, err := object.Value(); err == nil {
		walk(nil, "", value)
	}
	return f
}

func leafText(v cty.Value) string {
	switch digest, masked := mask.Digest(v); {
	case masked:
		return digest
	case !v.IsKnown():
		return unknown
	case value.IsKeyed(v):
		return "{}"
	case value.IsSequence(v) && v.LengthInt() > 0:
		return "[null]"
	case value.IsSequence(v):
		return "[]"
	case v.Type() == cty.String:
		return strconv.Quote(v.AsString())
	case v.Type() == cty.Number:
		return value.Text(v)
	default:
		return strconv.FormatBool(v.True())
	}
}
