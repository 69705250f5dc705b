package repair

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// A new spelling is an edit, and is planned. The one exception is a spelling that would force a replacement: nobody
// wants an object destroyed for a comment.

// withoutRespellingsThatReplace plans again with the prior state in the user's spelling, at the places that force a
// replacement. It returns that attempt if nothing is replaced any more, and else the one that it got.
func (c *call) withoutRespellingsThatReplace(a attempt) (attempt, error) {
	forcing := c.forcing(a)
	if len(forcing) == 0 {
		return a, nil
	}
	prior, made := c.respellPrior(a, forcing)
	if len(made) == 0 {
		return a, nil
	}
	again, err := c.attemptPlan(c.revised(c.request, prior, a.request.Config))
	if err != nil || !again.usable() {
		return again, err
	}
	if again.recovered != a.recovered || c.replaces(again) {
		return a, nil
	}
	again.repairs = append(again.repairs, made...)
	again.reply = withDiagnostics(again.reply, warning("tfshim left an edit out of this plan", fmt.Sprintf(
		"At %s your configuration is another spelling of what state holds, and writing it would replace this %s. The plan leaves it out. To write it all the same, plan with -replace.",
		c.some(made.paths()), c.request.Type)))
	return again, nil
}

// forcing returns the places that force a replacement in an attempt.
func (c *call) forcing(a attempt) []cty.Path {
	if c.request.Prior.IsNull() {
		return nil
	}
	return c.replacements(a, func(string) bool { return true })
}

// overlapsAny reports whether path is at, above or below one of paths. Providers give indexes loosely, so none counts.
func overlapsAny(paths []cty.Path, path cty.Path) bool {
	path = value.WithoutItems(path)
	return slices.ContainsFunc(paths, func(other cty.Path) bool {
		other = value.WithoutItems(other)
		shared := min(len(path), len(other))
		return slices.EqualFunc(path[:shared], other[:shared], func(a, b cty.PathStep) bool {
			x, _ := value.StepKey(a)
			y, _ := value.StepKey(b)
			return x == y
		})
	})
}
