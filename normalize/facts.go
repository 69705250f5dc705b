package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// The facts that say what a server does with a value that a write leaves out.
const (
	// Merged names an attribute in whose maps and objects the server keeps such a value, and the lists there in which
	// the server does so too.
	Merged Name = "merged"
	// Atomic names the maps and objects inside such an attribute that the server replaces whole, unless Merged names them too.
	Atomic Name = "atomic"
	// Part names the map of a resource that is only some keys of an object, and whose delete clears those keys.
	Part Name = "part"
)

func factKind(name Name, arguments ...Argument) Kind {
	return Kind{Name: name, Declares: true, IsFact: true, Arguments: pathsAnd(arguments...)}
}

// survivesOmission reports whether the facts say that the server keeps what is at path when a write leaves it out.
func (r *Resource) survivesOmission(path cty.Path) bool {
	for i := 1; i < len(path); i++ {
		holder := path[:i]
		mayBeReplaced := value.IsItemStep(path[i]) || r.named(Atomic, holder)
		// A document is one string to the server.
		if mayBeReplaced && !r.named(Merged, holder) || r.named(Document, holder) {
			return false
		}
	}
	return len(path) > 1 && r.named(Merged, path[:1])
}

// mergedThroughout is false for a path that the plan lacks, since only the server knows what is on the way there.
func (c *change) mergedThroughout(verb *Verb, intended Object) bool {
	var found, replaced bool
	c.visit(edit{verbs: []*Verb{verb}, holders: true, sight: sight{views: views{walk.Intended: intended}, subject: walk.Intended}}, func(site walk.Site) {
		at := site.Path
		switch {
		case verb.hasWhere() || verb.HasKeys() && value.IsSequence(site.Value):
			at = at.Index(cty.DynamicVal)
		case verb.HasKeys():
			at = at.IndexString("")
		}
		found, replaced = true, replaced || !c.survivesOmission(at)
	})
	return found && !replaced
}

// Emptying returns the update that takes the place of a delete, for a resource such as kubernetes_config_map_v1_data.
// That resource is some keys of an object that outlives it, and its delete would also clear the foreign values that
// earlier writes merged in. The update leaves just those. It returns false for any other resource.
func (r *Resource) Emptying(prior Object) (Applying, bool) {
	if !r.has(Part) || !r.has(Ignore) {
		return Applying{}, false
	}
	emptied := prior
	for _, name := range attributesOf(r.byName[Part]...) {
		emptied = emptied.with(name, cty.MapValEmpty(cty.String))
	}
	return r.Apply(Change{prior, emptied, emptied}, prior, emptied, UnknownDialect), true
}

// KeepsPart reports whether the write of an Emptying holds foreign values. If not, upstream's own delete does no harm.
func (a Applying) KeepsPart(write Request) bool {
	return slices.ContainsFunc(attributesOf(a.c.byName[Part]...), func(name string) bool { return !value.IsOmitted(write.Proposed.Attr(name)) })
}
