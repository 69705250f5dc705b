package explain

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Story is one resource's objects side by side, at the paths where they differ.
type Story struct {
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

// Cell is a value as text: a literal, a digest, "(unknown)", or "-" where there is nothing.
type Cell struct {
	Value string `json:"value"`
	// Upstream is what the provider said, where the shim changed it.
	Upstream string `json:"upstream,omitempty"`
}

const nothing = "-"

// Tell returns the story of the resource that a call is about. It holds only the calls that can be about the same one.
func Tell(t *trace.Trace, id string) (Story, error) {
	wanted, err := findCall(t, id)
	if err != nil {
		return Story{}, err
	}
	h, err := load(t, func(s *step) bool { return s.Type == wanted.Type && mayShareResource(s.Call, wanted) })
	if err != nil {
		return Story{}, err
	}
	for _, c := range h.changes {
		if slices.ContainsFunc(c.steps[:], func(s *step) bool { return s != nil && s.ID() == id }) {
			return c.story(), nil
		}
	}
	return Story{}, fmt.Errorf("call %s has no values to show: only a %s, %s or %s that ended has", id, wire.Read, wire.Plan, wire.Apply)
}

func findCall(t *trace.Trace, id string) (found *trace.Call, err error) {
	if t, err = t.Comparable(); err != nil {
		return nil, err
	}
	errFound := errors.New("found")
	err = t.Read(trace.Visitor{Call: func(call *trace.Call) error {
		if found = call; call.ID() == id {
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

func (c *change) story() Story {
	story := Story{Provider: c.first().Process.Provider, Type: c.first().Type, Rows: []Row{}}
	var shown, said []map[string]string
	add := func(name string, s *step, object, upstreams wire.Object) {
		story.Columns = append(story.Columns, Column{name, s.ID(), object.IsNull()})
		shown, said = append(shown, flatten(object)), append(said, flatten(upstreams))
	}
	addReply := func(name string, s *step) {
		upstreams := s.core.Reply.State
		for _, made := range s.upstream {
			if made.Request.RPC == s.RPC {
				upstreams = made.Reply.State
				break
			}
		}
		add(name, s, s.core.Reply.State, upstreams)
	}
	for i, s := range c.steps {
		switch {
		case s == nil:
		case stage(i) == reading:
			add("stored", s, s.core.Request.Prior, s.core.Request.Prior)
			addReply("prior", s)
		default:
			request := s.core.Request
			if len(story.Columns) == 0 {
				add("prior", s, request.Prior, request.Prior)
			}
			if !slices.ContainsFunc(story.Columns, func(column Column) bool { return column.Name == "config" }) {
				add("config", s, request.Config, request.Config)
			}
			addReply([...]string{planning: "first plan", replanning: "re-plan", applying: "result"}[i], s)
		}
	}

	paths := map[string]string{}
	for _, object := range slices.Concat(shown, said) {
		maps.Copy(paths, object)
	}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if row, differs := story.row(path, shown, said); differs {
			story.Rows = append(story.Rows, row)
		}
	}
	return story
}

// row does not count it as a difference that the configuration leaves a value to the provider.
func (s Story) row(path string, shown, said []map[string]string) (Row, bool) {
	row, values, repaired := Row{Path: path}, map[string]bool{}, false
	at := func(object map[string]string) string {
		if text, ok := object[path]; ok {
			return text
		}
		return nothing
	}
	for i, column := range s.Columns {
		cell := Cell{Value: at(shown[i])}
		if at(said[i]) != cell.Value {
			cell.Upstream, repaired = at(said[i]), true
		}
		if !column.Null && (column.Name != "config" || cell.Value != nothing) {
			values[cell.Value] = true
		}
		row.Cells = append(row.Cells, cell)
	}
	return row, repaired || len(values) > 1
}

// flatten gives the text of each value that is not null and has nothing in it. A set's items are numbered as they sort.
func flatten(object wire.Object) map[string]string {
	texts := map[string]string{}
	var walk func(path cty.Path, v cty.Value)
	walk = func(path cty.Path, v cty.Value) {
		before, index := len(texts), int64(0)
		if isContainer(v) {
			for key, child := range v.Elements() {
				switch {
				case v.Type().IsObjectType():
					walk(path.GetAttr(key.AsString()), child)
				case v.Type().IsMapType():
					walk(path.Index(key), child)
				default:
					walk(path.Index(cty.NumberIntVal(index)), child)
				}
				index++
			}
		}
		if len(texts) == before && !v.IsNull() && len(path) > 0 {
			texts[normalize.Format(path)] = leafText(v)
		}
	}
	if value, err := object.Value(); err == nil {
		walk(nil, value)
	}
	return texts
}

func leafText(v cty.Value) string {
	switch digest, masked := trace.Digest(v); {
	case masked:
		return digest
	case !v.IsKnown():
		return "(unknown)"
	case isKeyed(v):
		return "{}"
	case isSequence(v) && v.LengthInt() > 0:
		return "[null]"
	case isSequence(v):
		return "[]"
	case v.Type() == cty.String:
		return strconv.Quote(v.AsString())
	case v.Type() == cty.Number:
		return trace.NumberText(v)
	default:
		return strconv.FormatBool(v.True())
	}
}
