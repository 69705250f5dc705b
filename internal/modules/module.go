// Package modules reads what the modules of a configuration say about providers: their local names, their provider blocks
// and their version constraints. It evaluates nothing.
package modules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/workdir"
)

// OwnFile is the override file that tfshim writes. A Module is read without it.
const OwnFile = "tfshim_override.tf"

// Module is what a module's files say of providers. What core would reject in them is passed over: core will say so.
type Module struct {
	// Sources maps a local name to its source in required_providers.
	Sources map[string]string
	// Names are the local names in use, also those that only a resource's type implies.
	Names  map[string]bool
	Blocks []ProviderBlock
	// constraints are keyed by where they stand, so that an override file's constraint replaces the one in the same place.
	constraints map[string]constraint
	// calls are the names of the module blocks.
	calls map[string]bool
}

// New returns a module with no files.
func New() Module {
	return Module{Sources: map[string]string{}, Names: map[string]bool{}, constraints: map[string]constraint{}, calls: map[string]bool{}}
}

// ProviderBlock is one provider block. An override of it in another file does not count as a second.
type ProviderBlock struct {
	Name, Alias string
	At          hcl.Range
	Body        hcl.Body
}

func (b ProviderBlock) String() string {
	return strings.TrimSuffix(b.Name+"."+b.Alias, ".")
}

// Files lists the files that core reads in a folder, override files last. It leaves out OwnFile.
func Files(dir string, core workdir.Core) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var primary, overrides []string
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".json")
		syntax, extension := entry.Name()[len(name):], filepath.Ext(name)
		stem := strings.TrimSuffix(name, extension)
		switch {
		case entry.IsDir() || strings.HasPrefix(name, ".") || entry.Name() == OwnFile:
		case extension != ".tf" && (extension != ".tofu" || core != workdir.OpenTofu):
		case extension == ".tf" && core == workdir.OpenTofu && disk.Exists(filepath.Join(dir, stem+".tofu"+syntax)):
		case stem == "override" || strings.HasSuffix(stem, "_override"):
			overrides = append(overrides, filepath.Join(dir, entry.Name()))
		default:
			primary = append(primary, filepath.Join(dir, entry.Name()))
		}
	}
	return append(primary, overrides...), nil
}

// Read parses only the files that hold one of the words, since a plugin must not pay for a large module at each start.
func Read(dir string, core workdir.Core, words ...string) (Module, error) {
	paths, err := Files(dir, core)
	if err != nil {
		return Module{}, err
	}
	read := New()
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err == nil && slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) }) {
			err = read.Add(path, text)
		}
		if err != nil {
			return Module{}, err
		}
	}
	return read, nil
}

// ParseFile parses native syntax or, by the name of the file, JSON.
func ParseFile(path string, text []byte) (*hcl.File, hcl.Diagnostics) {
	if strings.HasSuffix(path, ".json") {
		return hcljson.Parse(text, path)
	}
	return hclsyntax.ParseConfig(text, path, hcl.InitialPos)
}

// Add reads one file into the module. A later file overrides an earlier one.
func (m *Module) Add(path string, text []byte) error {
	file, diagnostics := ParseFile(path, text)
	if diagnostics.HasErrors() {
		return fmt.Errorf("reading the configuration: %w", diagnostics)
	}
	for _, settings := range BlocksIn(file.Body, "terraform") {
		for _, required := range BlocksIn(settings.Body, "required_providers") {
			entries, _ := required.Body.JustAttributes()
			for name, entry := range entries {
				m.Sources[name], m.Names[name] = SourceIn(entry.Expr), true
				delete(m.constraints, name)
				if version := versionIn(entry.Expr); version != nil {
					m.constraints[name] = constraint{name, version}
				}
			}
		}
	}
	for _, block := range BlocksIn(file.Body, "provider", "name") {
		content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "alias"}, {Name: "version"}}})
		found := ProviderBlock{Name: block.Labels[0], At: block.DefRange, Body: block.Body}
		if alias := content.Attributes["alias"]; alias != nil {
			found.Alias, _ = workdir.StringOf(alias.Expr)
		}
		if version := content.Attributes["version"]; version != nil {
			m.constraints["provider "+found.String()] = constraint{found.Name, version.Expr}
		}
		if !m.Has(found) {
			m.Blocks, m.Names[found.Name] = append(m.Blocks, found), true
		}
	}
	for _, block := range BlocksIn(file.Body, "module", "name") {
		m.calls[block.Labels[0]] = true
	}
	for _, kind := range []string{"resource", "data", "ephemeral"} {
		for _, block := range BlocksIn(file.Body, kind, "type", "name") {
			m.Names[providerNameOf(block)] = true
		}
	}
	return nil
}

func providerNameOf(resource *hcl.Block) string {
	content, _, _ := resource.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "provider"}}})
	if chosen := content.Attributes["provider"]; chosen != nil {
		if references := chosen.Expr.Variables(); len(references) > 0 {
			return references[0].RootName()
		}
		// JSON and old configurations have it in quotes.
		quoted, _ := workdir.StringOf(chosen.Expr)
		name, _, _ := strings.Cut(quoted, ".")
		return name
	}
	name, _, _ := strings.Cut(resource.Labels[0], "_")
	return name
}

// Has reports whether the module has a provider block of this name and alias.
func (m Module) Has(block ProviderBlock) bool {
	return slices.ContainsFunc(m.Blocks, func(b ProviderBlock) bool { return b.Name == block.Name && b.Alias == block.Alias })
}

// BlocksIn returns the blocks of one kind in a body, given the names of their labels.
func BlocksIn(body hcl.Body, kind string, labels ...string) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: kind, LabelNames: labels}}})
	return content.Blocks
}

// SourceIn reads an entry of required_providers. It is empty for one that gives only a version.
func SourceIn(entry hcl.Expression) string {
	pairs, _ := hcl.ExprMap(entry)
	for _, pair := range pairs {
		if key, _ := workdir.StringOf(pair.Key); key == "source" {
			source, _ := workdir.StringOf(pair.Value)
			return source
		}
	}
	return ""
}

// Means says whether a local name stands for the provider at address. A source with no host fits either core's registry.
func (m Module) Means(name, address string) bool {
	return slices.ContainsFunc([]workdir.Core{workdir.Terraform, workdir.OpenTofu}, func(core workdir.Core) bool {
		full, err := core.Address(cmp.Or(m.Sources[name], name))
		return err == nil && full == address
	})
}

// NamesFor lists the local names in use that stand for the provider at address.
func (m Module) NamesFor(address string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Names)), func(name string) bool { return !m.Means(name, address) })
}

// manifestEntry is a module that `init` has installed or found. Key joins the names of the calls that lead to it with dots.
type manifestEntry struct{ Key, Dir string }

func moduleManifest(p workdir.Project) ([]manifestEntry, error) {
	path := filepath.Join(p.DataDir, "modules", "modules.json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var manifest struct{ Modules []manifestEntry }
	if err == nil {
		err = json.Unmarshal(text, &manifest)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return manifest.Modules, nil
}

// Dirs lists the folders of the root module and of every module that `init` has installed or found, each once.
func Dirs(p workdir.Project) ([]string, error) {
	manifest, err := moduleManifest(p)
	dirs := []string{p.Dir}
	for _, entry := range manifest {
		dirs = append(dirs, disk.Under(p.Dir, entry.Dir))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}

// Children reads every module that `init` has installed or found.
func Children(p workdir.Project, core workdir.Core) ([]Module, error) {
	manifest, err := moduleManifest(p)
	if err != nil {
		return nil, err
	}
	var children []Module
	seen := map[string]bool{}
	for _, entry := range manifest {
		dir := disk.Under(p.Dir, entry.Dir)
		if entry.Key == "" || seen[dir] || !disk.Exists(dir) {
			continue
		}
		child, err := Read(dir, core, "")
		if err != nil {
			return nil, err
		}
		children, seen[dir] = append(children, child), true
	}
	return children, nil
}
