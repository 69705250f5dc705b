package rules

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// File is a rules file with its presets and includes filled in.
type File struct {
	Path string
	// Providers has the file's own blocks first.
	Providers []*Provider

	sources sources
	parts   []part
	// auto is that of the nearest file that has it at the top.
	auto *bool
}

// Upstream returns the binary that the file names for the provider at address, if any. A nil File names none.
func (f *File) Upstream(address string) string {
	for _, provider := range f.providers(address) {
		if provider.Upstream != "" {
			return provider.Upstream
		}
	}
	return ""
}

func (f *File) providers(address string) []*Provider {
	if f == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.Providers), func(p *Provider) bool { return !p.Matches(address) })
}

// Quote writes text as a string of a rules file.
func Quote(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// file reads a text that can include no other.
func (d *decoder) file(name string, text []byte) []*Provider {
	if body := d.body(name, text); body != nil {
		return d.providers(body)
	}
	return nil
}

// body returns nil for a text that does not parse.
func (d *decoder) body(name string, text []byte) *hclsyntax.Body {
	if len(text) > MaxBytes {
		d.fail(hcl.Range{Filename: name, Start: hcl.InitialPos, End: hcl.InitialPos}, "Rules file too large", "A rules file can hold at most 1 MiB.")
		return nil
	}
	d.sources[name] = bytes.TrimPrefix(text, []byte("\ufeff"))
	body, diagnostics := parseBody(name, d.sources[name])
	d.diagnostics = append(d.diagnostics, diagnostics...)
	return body
}

func (d *decoder) providers(body *hclsyntax.Body, arguments ...string) []*Provider {
	var providers []*Provider
	for _, block := range d.contents(body, "at the top of the file", arguments, []string{"provider"}) {
		if d.labelled(block, `provider "hashicorp/aws"`) {
			providers = append(providers, d.provider(block))
		}
	}
	return providers
}
