package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/value"
)

// ruled is a provider's address, and a type or a glob of types.
type ruled struct{ provider, name string }

func ruledOf(c *history.Change) ruled { return ruled{c.First().Process.Provider, c.First().Type} }

// additions holds all that is drafted, by the types that it is for.
type additions map[ruled]*diagnose.Section

// add only gathers, so that its cost does not grow with what is there. pool tidies up.
func (a additions) add(key ruled, added diagnose.Addition, reason string, unproven bool) {
	if added.Empty() {
		return
	}
	section := cmp.Or(a[key], &diagnose.Section{Name: key.name, Reason: reason, Unproven: unproven})
	section.Presets, section.Drafts = append(section.Presets, added.Presets...), append(section.Drafts, added.Drafts...)
	a[key] = section
}

func reasonFor(failure contract.Failure, version string) string {
	return strings.TrimSuffix(fmt.Sprintf("%s, in version %s", failure, version), ", in version ") + "."
}

// pool moves the ignore of a key that several types of a provider have gained into one rule for all its types, since
// whoever writes such a key does not go by the type. Other drafts are claims about one type, and stay with it.
func (a additions) pool() {
	type sighting struct {
		glob  ruled
		place string
	}
	sightingOf := func(key ruled, d diagnose.Draft) sighting {
		prefix, _, _ := strings.Cut(key.name, "_")
		return sighting{ruled{key.provider, prefix + "_*"}, value.PathName(d.Place())}
	}
	keys, first, shared := a.keys(), map[sighting]ruled{}, map[sighting]bool{}
	for _, key := range keys {
		for _, d := range a[key].Drafts {
			if s := sightingOf(key, d); d.Key != nil && d.When == "" {
				first[s] = cmp.Or(first[s], key)
				shared[s] = shared[s] || first[s] != key
			}
		}
	}
	for _, key := range keys {
		drafts := a[key].Drafts
		a[key].Drafts = nil
		for _, d := range drafts {
			to := key
			if s := sightingOf(key, d); shared[s] && d.Key != nil && d.When == "" {
				to = s.glob
			}
			a.add(to, diagnose.Addition{Drafts: []diagnose.Draft{d}}, a[key].Reason, a[key].Unproven)
		}
	}
	for _, section := range a {
		section.Addition = section.Plus()
	}
}

func (a additions) keys() []ruled {
	return slices.SortedFunc(maps.Keys(a), func(x, y ruled) int { return cmp.Or(cmp.Compare(x.name, y.name), cmp.Compare(x.provider, y.provider)) })
}

// matching returns the sections whose rules reach a change.
func (a additions) matching(c *history.Change) []*diagnose.Section {
	own := ruledOf(c)
	prefix, _, _ := strings.Cut(own.name, "_")
	return slices.DeleteFunc([]*diagnose.Section{a[own], a[ruled{own.provider, prefix + "_*"}]}, func(s *diagnose.Section) bool { return s == nil })
}

// of returns what is added for a change, with the presets that were taken for the provider's other types.
func (a additions) of(c *history.Change) diagnose.Addition {
	var parts []diagnose.Addition
	for _, section := range a.matching(c) {
		parts = append(parts, section.Addition)
	}
	for key, section := range a {
		if key.provider == c.First().Process.Provider {
			parts = append(parts, diagnose.Addition{Presets: section.Presets})
		}
	}
	return diagnose.Addition{}.Plus(parts...)
}

func (a additions) text() string {
	bySource := map[string][]diagnose.Section{}
	for _, key := range a.keys() {
		bySource[diagnose.SourceOf(key.provider)] = append(bySource[diagnose.SourceOf(key.provider)], *a[key])
	}
	var blocks []string
	for _, source := range slices.Sorted(maps.Keys(bySource)) {
		blocks = append(blocks, diagnose.RulesText(source, bySource[source]...))
	}
	return strings.Join(slices.DeleteFunc(blocks, func(text string) bool { return text == "" }), "\n")
}
