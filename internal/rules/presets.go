package rules

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

//go:embed presets facts
var presetFiles embed.FS

const presetPrefix = "preset "

// Preset is a rules file that is built in.
type Preset struct {
	Name string `json:"name"`
	// Summary is the comment on its first line.
	Summary string `json:"summary"`
	Text    string `json:"text"`
}

// Presets returns the built-in rules files, in order of name.
func Presets() []Preset { return builtIn("presets") }

func builtIn(dir string) []Preset {
	paths, _ := fs.Glob(presetFiles, dir+"/*.hcl")
	nested, _ := fs.Glob(presetFiles, dir+"/*/*.hcl")
	paths = append(paths, nested...)
	presets := make([]Preset, len(paths))
	for i, path := range paths {
		text, _ := presetFiles.ReadFile(path)
		first, _, _ := strings.Cut(string(text), "\n")
		presets[i] = Preset{
			Name:    strings.TrimSuffix(strings.TrimPrefix(path, dir+"/"), ".hcl"),
			Summary: strings.TrimSpace(strings.TrimPrefix(first, "#")),
			Text:    string(text),
		}
	}
	return presets
}

// FindPreset returns the named preset, or an error that suggests another name.
func FindPreset(name string) (Preset, error) {
	var names []string
	for _, preset := range append(Presets(), Facts()...) {
		if preset.Name == name {
			return preset, nil
		}
		names = append(names, preset.Name)
	}
	return Preset{}, fmt.Errorf(`no preset is named %q.%s "tfshim presets" lists them`, name, suggest(name, names))
}

// Parse reads the preset as a rules file of its own.
func (p Preset) Parse() (*File, error) {
	return Parse(presetPrefix+p.Name, []byte(p.Text))
}

func isPreset(fileName string) bool {
	return strings.HasPrefix(fileName, presetPrefix) && !strings.HasSuffix(fileName, ".hcl")
}

// preset goes by the provider's type alone, so that a preset serves a fork or a private mirror too.
func (d *decoder) preset(name string, at hcl.Range, user *Provider) []*Rule {
	preset, err := FindPreset(name)
	if err != nil {
		d.fail(at, "No such preset", "N"+err.Error()[1:]+".")
		return nil
	}
	if isFacts(presetPrefix + name) {
		d.fail(at, "Facts need no use", fmt.Sprintf("%q is always in use. Take it off this list.", name))
		return nil
	}
	providers := d.file(presetPrefix+name, []byte(preset.Text))
	if i := slices.IndexFunc(providers, func(p *Provider) bool { return p.Type == user.Type || p.Source == AnyProvider }); i >= 0 {
		return providers[i].Rules
	}
	if len(providers) > 0 {
		d.fail(at, "Preset for another provider", fmt.Sprintf("%q is for %s. Move it to that provider's block.", name, providers[0].Source))
	}
	return nil
}
