package normalize

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
)

// Schema holds a resource type's attributes and blocks, by name.
type Schema = schema.Object

// Resource is a resource type and the verbs that hold for one instance of it. It is for one goroutine.
type Resource struct {
	schema Schema
	judge  Judge
	id     *Condition
	byName map[Name][]*Verb
	// kinds are those that have verbs.
	kinds []Kind
	// mirrored leads from an attribute such as object to the attribute in which the user configures it.
	mirrored map[string]string

	// These only save work.
	parsed                map[documentText]parsed
	identifying, ignoring map[string]*reach
}

// Options are what a Resource needs beside its verbs. Each may be left out.
type Options struct {
	// Judge is nil for real values.
	Judge Judge
	// ID gives the provider's id for the object, with which a create can read before or after its write.
	ID *Condition
}

// New takes verbs from Bind.
func New(fields Schema, o Options, verbs ...*Verb) *Resource {
	r := &Resource{
		schema: fields, judge: cmp.Or[Judge](o.Judge, Values{}), id: o.ID,
		byName: map[Name][]*Verb{}, mirrored: mirrorsOf(verbs), parsed: map[documentText]parsed{},
	}
	for _, verb := range verbs {
		r.byName[verb.Name] = append(r.byName[verb.Name], verb)
	}
	for _, kind := range allKinds {
		if r.has(kind.Name) {
			r.kinds = append(r.kinds, kind)
		}
	}
	return r
}

// Verbs returns those of some kinds, in a new slice.
func (r *Resource) Verbs(names ...Name) []*Verb {
	var verbs []*Verb
	for _, name := range names {
		verbs = append(verbs, r.byName[name]...)
	}
	return verbs
}

func (r *Resource) has(name Name) bool { return len(r.byName[name]) > 0 }

// named reports whether a verb of this kind names the very place.
func (r *Resource) named(name Name, path cty.Path) bool {
	return slices.ContainsFunc(r.byName[name], func(verb *Verb) bool { return verb.names(path) })
}

// fieldAt returns the attribute or block whose whole value is at path, or nil for a key or an item.
func (r *Resource) fieldAt(path cty.Path) *schema.Field {
	if field, exact := r.schema.At(path); exact {
		return field
	}
	return nil
}

func (r *Resource) isField(path cty.Path) bool { return r.fieldAt(path) != nil }

// unset reports whether v stands for nothing at path: v is null, absent, or no blocks.
func (r *Resource) unset(path cty.Path, v cty.Value) bool {
	if v.IsNull() {
		return true
	}
	if !value.IsContainer(v) || v.LengthInt() > 0 {
		return false
	}
	field := r.fieldAt(path)
	return field != nil && field.Block
}

func isSettable(field *schema.Field) bool { return field.Block || field.Optional || field.Required }

// Showable cuts paths at a sensitive attribute and at a document, whose keys are part of a value.
func (r *Resource) Showable(paths ...cty.Path) []cty.Path {
	var cut []cty.Path
	for _, path := range paths {
		path = r.schema.Showable(path)
		for i := range path {
			if r.named(Document, path[:i]) {
				path = path[:i]
				break
			}
		}
		cut = append(cut, path)
	}
	return cut
}

// Change is the objects in a request, from core or to upstream. A Read has only Prior.
type Change struct {
	Prior, Config Object
	// Proposed is the proposed state in a Plan, and the planned state in an Apply.
	Proposed Object
}

// change is the context of every pass in one call. Nothing edits it.
type change struct {
	*Resource
	Change
	dialect Dialect
}

func (c *change) creates() bool { return c.Prior.IsNull() }

// in returns the same change in another dialect.
func (c *change) in(dialect Dialect) *change { return &change{c.Resource, c.Change, dialect} }
