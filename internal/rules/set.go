package rules

import (
	"slices"

	"github.com/hashicorp/go-version"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
)

// Set is the rules for one version of one provider. The zero Set has none.
type Set struct {
	Rules []*Rule
	// Inert are the rules whose versions leave this version out.
	Inert []*Rule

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
	return slices.ContainsFunc(s.Rules, func(r *Rule) bool { return r.names(kind, typeName) })
}

func (r *Rule) names(kind schema.Kind, typeName string) bool {
	return r.Kind == kind && r.Types.Matches(typeName)
}

// For returns the rules for a type, cut down to the paths that its schema can hold. If there are any, the Facts follow.
func (s Set) For(kind schema.Kind, typeName string, fields schema.Object) []*Rule {
	bound := bindAll(s.Rules, kind, typeName, fields)
	if len(bound) == 0 {
		return nil
	}
	return append(bound, bindAll(factRules(), kind, typeName, fields)...)
}

func bindAll(rules []*Rule, kind schema.Kind, typeName string, fields schema.Object) []*Rule {
	var bound []*Rule
	ty, documents := fields.Type(), documentsOf(rules, kind, typeName)
	for _, rule := range rules {
		if !rule.names(kind, typeName) {
			continue
		}
		cut := *rule
		cut.Verbs = nil
		for _, verb := range rule.Verbs {
			if verb := verb.bind(fields, ty, documents...); verb != nil {
				cut.Verbs = append(cut.Verbs, verb)
			}
		}
		if len(cut.Verbs) > 0 {
			bound = append(bound, &cut)
		}
	}
	return bound
}

func (v *Verb) bind(fields schema.Object, ty cty.Type, documents ...Path) *Verb {
	bound := *v
	bound.Paths = nil
	for _, path := range v.Paths {
		for _, end := range path.Reach(v.typeFor(path, ty, documents)).Ends {
			if v.misfit(fields, end) == "" {
				path.Attributes = append(path.Attributes, value.TopLevel(end.Path))
			}
		}
		path.Attributes = slices.Compact(path.Attributes)
		if len(path.Attributes) > 0 {
			bound.Paths = append(bound.Paths, path)
		}
	}
	if v.Keep != nil {
		bound.Keep = v.Keep.bind(fields, ty)
	}
	// postpone still holds on a type that has nothing under replace_on.
	if len(v.Paths) > 0 && len(bound.Paths) == 0 && v.Name != Postpone || v.source() != "" && fields[v.source()] == nil {
		return nil
	}
	return &bound
}
