package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Replace says that an update may turn into a replacement once an unknown input is known. Core lets no re-plan change
// the action, so the first plan must be the replacement.
const Replace Name = "replace"

func replaceKind() Kind {
	return Kind{Name: Replace, Arguments: []Argument{{Name: "if_unknown", Type: PlacesArgument, Required: true}}, passes: passes{replacing: replaceIfUnknown}}
}

func replaceIfUnknown(s step) edited {
	done, config, forcing := unedited(s.state), s.attempt.request.Config, s.forcing(s.attempt)
	for _, verb := range s.verbs {
		for _, path := range s.unknownsAt(verb, view{walk.SentConfig, config}) {
			// Core cannot follow a path into a set, and the plan may have an item at another index.
			if item := slices.IndexFunc(path, value.IsItemStep); item >= 0 {
				path = path[:item]
			}
			if overlapsAny(forcing, path) {
				continue
			}
			// Core drops a path at which the plan has the prior value. It plans the new object afresh, so nobody sees this value.
			if name := value.TopLevel(path); value.Same(value.At(s.state.Attr(name), path[1:]), value.At(s.Prior.Attr(name), path[1:])) {
				done.Object = done.Object.withAttrsOf(config, name)
			}
			done.Repairs = append(done.Repairs, Repair{Verb: verb, Paths: []cty.Path{path}})
		}
	}
	return done
}
