package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/normalize"
)

// AnyProvider is the address in a preset that is about no provider in particular.
const AnyProvider = "*"

// Provider is a provider block.
type Provider struct {
	// Source is the address as written. Host is empty when any host fits.
	Source, Host, Namespace, Type string
	// Upstream is the absolute path of the provider's binary, or empty when the lock file is to tell.
	Upstream string
	// Presets are the names in use. Their rules come first in Rules.
	Presets []string
	Rules   []*Rule

	auto *bool
}

// Matches reports whether the block is for the provider at address, given as HOST/NAMESPACE/TYPE.
func (p *Provider) Matches(address string) bool {
	if p.Source == AnyProvider {
		return true
	}
	host, rest, _ := strings.Cut(address, "/")
	return (p.Host == "" || strings.EqualFold(p.Host, host)) && strings.EqualFold(rest, p.Namespace+"/"+p.Type)
}

func (d *decoder) provider(block *hclsyntax.Block) *Provider {
	provider := &Provider{Source: block.Labels[0]}
	if forAny := provider.Source == AnyProvider && isPreset(block.TypeRange.Filename); !forAny && !d.address(block, provider) {
		return provider
	}
	blocks := d.contents(block.Body, "in a provider block", []string{"use", "upstream", "auto"}, []string{string(schema.Resource), string(schema.Data), string(normalize.Postpone)})
	provider.auto = d.auto(block)
	if upstream, at, ok := d.text(block, "upstream"); ok {
		if !filepath.IsAbs(upstream) {
			upstream = filepath.Join(filepath.Dir(at.Filename), upstream)
		}
		absolute, err := filepath.Abs(upstream)
		provider.Upstream = absolute
		if err != nil {
			d.fail(at, "Invalid upstream", err.Error())
		}
	}
	for name, at := range d.texts(block, "use") {
		if !slices.Contains(provider.Presets, name) {
			provider.Presets = append(provider.Presets, name)
			provider.Rules = append(provider.Rules, d.preset(name, at, provider)...)
		}
	}
	for _, block := range blocks {
		if block.Type == string(normalize.Postpone) {
			provider.Rules = append(provider.Rules, d.providerPostpone(block)...)
		} else if d.labelled(block, fmt.Sprintf(`%s "%s_*"`, block.Type, provider.Type)) {
			provider.Rules = append(provider.Rules, d.rule(block))
		}
	}
	for _, rule := range provider.Rules {
		rule.Source = provider.Source
	}
	return provider
}

func (d *decoder) address(block *hclsyntax.Block, provider *Provider) bool {
	address, err := tfaddr.ParseProviderSource(provider.Source)
	if err != nil || !strings.Contains(provider.Source, "/") {
		d.fail(block.LabelRanges[0], "Invalid provider address",
			`Write the source address from required_providers, as "NAMESPACE/TYPE" or "HOST/NAMESPACE/TYPE", such as "hashicorp/aws".`)
		return false
	}
	provider.Namespace, provider.Type = address.Namespace, address.Type
	if strings.Count(provider.Source, "/") == 2 {
		provider.Host = address.Hostname.ForDisplay()
	}
	return true
}
