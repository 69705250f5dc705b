package rules

import (
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/normalize"
)

// Set is the rules for one version of one provider. The zero Set has none.
type Set struct {
	Rules []*Rule
	// Inert are the rules whose versions leave this version out.
	Inert []*Rule
	// Auto is nil where auto is off. It holds the presets that auto uses, in which a misfit is no mistake of the user's.
	Auto *Set

	sources sources
}

// Select returns the rules for the provider at address. A nil File has none.
// When the version is not known, every rule applies: a rule that did nothing would give no sign of why.
func (f *File) Select(address, providerVersion string) Set {
	var set Set
	installed, err := version.NewVersion(providerVersion)
	for _, provider := range f.providers(address) {
		set.sources = f.sources
		for _, rule := range provider.Rules {
			if err != nil || rule.versions.Check(installed.Core()) {
				set.Rules = append(set.Rules, rule)
			} else {
				set.Inert = append(set.Inert, rule)
			}
		}
	}
	return set
}

// Names reports whether any rule is for the type.
func (s Set) Names(kind schema.Kind, typeName string) bool {
	return slices.ContainsFunc(s.inForce(), func(r *Rule) bool { return r.names(kind, typeName) })
}

func (r *Rule) names(kind schema.Kind, typeName string) bool {
	return r.Kind == kind && r.Types.Matches(typeName)
}

// For returns the rules for a type, cut down to the paths that its schema can hold. If there are any, the Facts follow.
func (s Set) For(kind schema.Kind, typeName string, fields schema.Object) []*Rule {
	bound := bindAll(s.inForce(), kind, typeName, fields)
	if len(bound) == 0 {
		return nil
	}
	return append(bound, bindAll(factRules(typeName), kind, typeName, fields)...)
}

func bindAll(rules []*Rule, kind schema.Kind, typeName string, fields schema.Object) []*Rule {
	var bound []*Rule
	verbs := normalize.Bind(fields, verbsFor(rules, kind, typeName)...)
	for _, rule := range rules {
		if !rule.names(kind, typeName) {
			continue
		}
		cut := *rule
		cut.Verbs = slices.DeleteFunc(slices.Clone(verbs[:len(rule.Verbs)]), func(verb *normalize.Verb) bool { return verb == nil })
		if verbs = verbs[len(rule.Verbs):]; len(cut.Verbs) > 0 {
			bound = append(bound, &cut)
		}
	}
	return bound
}

// verbsFor returns the verbs of the rules that name a type.
func verbsFor(rules []*Rule, kind schema.Kind, typeName string) []*normalize.Verb {
	var verbs []*normalize.Verb
	for _, rule := range rules {
		if rule.names(kind, typeName) {
			verbs = append(verbs, rule.Verbs...)
		}
	}
	return verbs
}
