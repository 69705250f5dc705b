package rules

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfshim/tfshim/normalize"
)

// AutoOrigin is the origin of a verb that auto derives. That of a preset which auto uses starts with it.
const AutoOrigin = "auto"

const autoPresetPrefix = AutoOrigin + ", "

// IsAuto says whether an origin is of something that auto did.
func IsAuto(origin string) bool {
	return origin == AutoOrigin || strings.HasPrefix(origin, autoPresetPrefix+presetPrefix)
}

// AutoSwitches is what a command's flags and variables say of auto.
type AutoSwitches struct {
	// On turns auto on for each provider whose block does not turn it off.
	On bool
	// NoPresets leaves auto only its general mechanisms.
	NoPresets bool
}

// auto returns nil where the block does not say.
func (d *decoder) auto(block *hclsyntax.Block) *bool {
	if block.Body.Attributes["auto"] == nil {
		return nil
	}
	return new(d.flag(block, "auto"))
}

// HasAuto reports whether auto is on for the provider at address. A nil File has no say.
func (f *File) HasAuto(address string, switches AutoSwitches) bool {
	for _, provider := range f.providers(address) {
		if provider.auto != nil {
			return *provider.auto
		}
	}
	return switches.On || f != nil && f.auto != nil && *f.auto
}

// SelectWithAuto is Select, and fills in Set.Auto where auto is on.
func (f *File) SelectWithAuto(address, providerVersion string, switches AutoSwitches) Set {
	set := f.Select(address, providerVersion)
	if !f.HasAuto(address, switches) {
		return set
	}
	offered := &File{sources: sources{}}
	for _, preset := range Presets() {
		isInUse := slices.ContainsFunc(f.providers(address), func(p *Provider) bool { return slices.Contains(p.Presets, preset.Name) })
		if switches.NoPresets || isInUse {
			continue
		}
		if file, err := preset.ParseFor(address); err == nil && file.needsNoClaim() {
			offered.Providers = append(offered.Providers, file.Providers...)
			offered.sources[presetPrefix+preset.Name] = file.sources[presetPrefix+preset.Name]
		}
	}
	set.Auto = new(offered.Select(address, providerVersion))
	for _, rule := range set.Auto.Rules {
		rule.Auto, rule.Origin = true, autoPresetPrefix+rule.Origin
		for _, verb := range rule.Verbs {
			verb.Origin = autoPresetPrefix + verb.Origin
		}
	}
	return set
}

// needsNoClaim reports whether auto may use a preset.
func (f *File) needsNoClaim() bool {
	for _, provider := range f.Providers {
		for _, rule := range provider.Rules {
			if slices.ContainsFunc(rule.Verbs, needsClaim) {
				return false
			}
		}
	}
	return true
}

// needsClaim reports whether a verb could hide something configured, send anything, change a healthy plan or get past
// a provider's own error. A verb that is not listed here could.
func needsClaim(verb *normalize.Verb) bool {
	switch verb.Name {
	case normalize.Equivalent, normalize.EmptyBlocks:
		return false
	case normalize.Computed:
		return verb.OnChange() || verb.GivesInput() || len(verb.Inputs()) > 0
	case normalize.Ignore:
		resends := verb.Resend == nil || *verb.Resend
		return resends || verb.EvenIfConfigured
	default:
		return !verb.Name.Declares()
	}
}

// inForce returns the user's rules, and then those of the presets that auto uses.
func (s Set) inForce() []*Rule {
	if s.Auto == nil {
		return s.Rules
	}
	return slices.Concat(s.Rules, s.Auto.Rules)
}
