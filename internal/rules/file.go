package rules

import "slices"

// File is a rules file with its presets filled in.
type File struct {
	Path      string
	Providers []*Provider

	sources sources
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

func (d *decoder) file(name string, text []byte) []*Provider {
	d.sources[name] = text
	body, diagnostics := parseBody(name, text)
	if d.diagnostics = append(d.diagnostics, diagnostics...); body == nil {
		return nil
	}
	var providers []*Provider
	for _, block := range d.contents(body, "at the top of the file", nil, []string{"provider"}) {
		if d.labelled(block, `provider "hashicorp/aws"`) {
			providers = append(providers, d.provider(block))
		}
	}
	return providers
}
