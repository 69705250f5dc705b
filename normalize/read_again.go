package normalize

import (
	"cmp"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// ReadAgain says that upstream reads an object too soon after writing it. It has no passes: this file says whether
// a result lags and which Read to repeat, and the caller waits and reads.
const ReadAgain Name = "read_again"

const defaultPatience = 30 * time.Second

func readAgainKind() Kind {
	return Kind{Name: ReadAgain, Arguments: []Argument{{Name: "within", Type: DurationArgument}}}
}

// Within returns how long a read_again goes on reading.
func (v *Verb) Within() time.Duration { return cmp.Or(v.Settings["within"].Duration, defaultPatience) }

// Lacking returns the places at which a result, once the other verbs have repaired it, does not show the write:
// it lacks a value that is configured or that the plan changes, or it still holds a value that the plan removes.
// The result is not null.
func (a Applying) Lacking(result Object) []cty.Path {
	c, repaired := a.c, a.Applied(result)
	var lacking []cty.Path
	for _, note := range repaired.Stops() {
		lacking = append(lacking, note.At.Paths()...)
	}
	var compare func(walk.Site) walk.Change
	compare = func(site walk.Site) walk.Change {
		planned, actual := site.Value, site.Model()
		switch {
		case !planned.IsKnown() || !actual.IsKnown() || value.Same(planned, actual):
		case haveOneShape(planned, actual):
			// An update may do nothing but reorder a list, so lists must agree by index.
			c.byIndexUnlessSet(site).Children(compare)
		case c.failsToShowWrite(site):
			lacking = append(lacking, site.Path)
		}
		return walk.Change{}
	}
	all := views{walk.Shown: c.Proposed, walk.Result: repaired.Object, walk.Prior: c.Prior, walk.Config: c.Config}
	c.editAttributes(sight{views: all, subject: walk.Shown, model: walk.Result, mirrors: true}, compare, repaired.Object.differing(c.Proposed)...)
	return lacking
}

// failsToShowWrite is for a place at which the result differs from the plan. On SDKv2, a difference such as a default
// that the server adds is no sign of a lag, and no Read would end it.
func (c *change) failsToShowWrite(site walk.Site) bool {
	isNothing := func(v cty.Value) bool { return c.unset(site.Path, v) || c.dialect == SDKv2 && value.OnlyZeros(v) }
	planned, actual, prior := site.Value, site.Model(), site.Prior()
	isConfigured := !c.unset(site.Path, site.Config())
	switch {
	case isNothing(planned) && isNothing(actual):
		return false
	case isConfigured || c.dialect == Exact:
		// Core holds a provider that is not on SDKv2 to every value in its plan, null included.
		return true
	case isNothing(planned):
		return !isNothing(prior)
	default:
		return !value.Same(planned, prior)
	}
}

// StateToReadAgain returns the state to send in each Read, or false if that state has no id.
//
// A provider gives back whatever it does not read. So where there is a result, the Read starts from that result, and
// a value that it lacks can come only from the server. With no result, the Read starts from the plan, as upstream's own did.
func (a Applying) StateToReadAgain(result Object) (Object, bool) {
	c, state := a.c, result
	if state.IsNull() {
		state = a.sent.Proposed
		state = state.withAttrsOf(a.sent.Prior, those(c.schema.Names(), state.isUnknown)...)
	}
	state = state.Known()
	if c.schema[IDAttribute] == nil || !value.IsOmitted(state.Attr(IDAttribute)) {
		return state, true
	}
	return c.withID(state)
}
