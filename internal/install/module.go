package install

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
)

// module is what a module's files say of providers. What core would reject in them is passed over: core will say so.
type module struct {
	// sources maps a local name to its source in required_providers.
	sources map[string]string
	// names are the local names in use, also those that only a resource's type implies.
	names  map[string]bool
	blocks []providerBlock
	// constraints go by their place, so that one in an override file replaces the one that it overrides.
	constraints map[string]constraint
	// calls are the names of the module blocks.
	calls map[string]bool
}

func newModule() module {
	return module{sources: map[string]string{}, names: map[string]bool{}, constraints: map[string]constraint{}, calls: map[string]bool{}}
}

type providerBlock struct {
	name, alias string
	// guarded says that the block has GuardBlock.
	guarded bool
	at      hcl.Range
	body    hcl.Body
}

func (b providerBlock) String() string {
	return strings.TrimSuffix(b.name+"."+b.alias, ".")
}

// moduleFiles lists the files that core reads in a folder, override files last. It leaves out GuardFile.
func moduleFiles(dir string, core Core) ([]string, error) {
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
		case entry.IsDir() || strings.HasPrefix(name, ".") || entry.Name() == GuardFile:
		case extension != ".tf" && (extension != ".tofu" || core != OpenTofu):
		case extension == ".tf" && core == OpenTofu && exists(filepath.Join(dir, stem+".tofu"+syntax)):
		case stem == "override" || strings.HasSuffix(stem, "_override"):
			overrides = append(overrides, filepath.Join(dir, entry.Name()))
		default:
			primary = append(primary, filepath.Join(dir, entry.Name()))
		}
	}
	return append(primary, overrides...), nil
}

// readModule parses only the files that hold one of the words, since a plugin must not pay for a large module at each start.
func readModule(dir string, core Core, words ...string) (module, error) {
	paths, err := moduleFiles(dir, core)
	if err != nil {
		return module{}, err
	}
	read := newModule()
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err == nil && slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) }) {
			err = read.add(path, text)
		}
		if err != nil {
			return module{}, err
		}
	}
	return read, nil
}

func parseModuleFile(path string, text []byte) (*hcl.File, hcl.Diagnostics) {
	if strings.HasSuffix(path, ".json") {
		return hcljson.Parse(text, path)
	}
	return hclsyntax.ParseConfig(text, path, hcl.InitialPos)
}

func (m *module) add(path string, text []byte) error {
	file, diagnostics := parseModuleFile(path, text)
	if diagnostics.HasErrors() {
		return fmt.Errorf("reading the configuration: %w", diagnostics)
	}
	for _, settings := range blocksIn(file.Body, "terraform") {
		for _, required := range blocksIn(settings.Body, "required_providers") {
			entries, _ := required.Body.JustAttributes()
			for name, entry := range entries {
				m.sources[name], m.names[name] = sourceIn(entry.Expr), true
				delete(m.constraints, name)
				if version := versionIn(entry.Expr); version != nil {
					m.constraints[name] = constraint{name, version}
				}
			}
		}
	}
	for _, block := range blocksIn(file.Body, "provider", "name") {
		content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "alias"}, {Name: "version"}}})
		found := providerBlock{name: block.Labels[0], at: block.DefRange, body: block.Body}
		found.guarded = slices.ContainsFunc(blocksIn(block.Body, "dynamic", "type"), func(b *hcl.Block) bool { return b.Labels[0] == GuardBlock })
		if alias := content.Attributes["alias"]; alias != nil {
			found.alias, _ = stringOf(alias.Expr)
		}
		if version := content.Attributes["version"]; version != nil {
			m.constraints["provider "+found.String()] = constraint{found.name, version.Expr}
		}
		if !m.has(found) {
			m.blocks, m.names[found.name] = append(m.blocks, found), true
		}
	}
	for _, block := range blocksIn(file.Body, "module", "name") {
		m.calls[block.Labels[0]] = true
	}
	for _, kind := range []string{"resource", "data", "ephemeral"} {
		for _, block := range blocksIn(file.Body, kind, "type", "name") {
			m.names[providerNameOf(block)] = true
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
		quoted, _ := stringOf(chosen.Expr)
		name, _, _ := strings.Cut(quoted, ".")
		return name
	}
	name, _, _ := strings.Cut(resource.Labels[0], "_")
	return name
}

func (m module) has(block providerBlock) bool {
	return slices.ContainsFunc(m.blocks, func(b providerBlock) bool { return b.name == block.name && b.alias == block.alias })
}

func blocksIn(body hcl.Body, kind string, labels ...string) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: kind, LabelNames: labels}}})
	return content.Blocks
}

// sourceIn reads an entry of required_providers. It is empty for one that gives only a version.
func sourceIn(entry hcl.Expression) string {
	pairs, _ := hcl.ExprMap(entry)
	for _, pair := range pairs {
		if key, _ := stringOf(pair.Key); key == "source" {
			source, _ := stringOf(pair.Value)
			return source
		}
	}
	return ""
}

// means says whether a local name stands for the provider at address. A source with no host fits either core's registry.
func (m module) means(name, address string) bool {
	return slices.ContainsFunc([]Core{Terraform, OpenTofu}, func(core Core) bool {
		full, err := core.Address(cmp.Or(m.sources[name], name))
		return err == nil && full == address
	})
}

// namesFor lists the local names in use that stand for the provider at address.
func (m module) namesFor(address string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.names)), func(name string) bool { return !m.means(name, address) })
}

// manifestEntry is a module that `init` has installed or found. Key joins the names of the calls that lead to it with dots.
type manifestEntry struct{ Key, Dir string }

func (p Project) moduleManifest() ([]manifestEntry, error) {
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

// childModules reads every module that `init` has installed or found.
func (p Project) childModules(core Core) ([]module, error) {
	manifest, err := p.moduleManifest()
	if err != nil {
		return nil, err
	}
	var children []module
	seen := map[string]bool{}
	for _, entry := range manifest {
		dir := under(p.Dir, entry.Dir)
		if entry.Key == "" || seen[dir] || !exists(dir) {
			continue
		}
		child, err := readModule(dir, core, "")
		if err != nil {
			return nil, err
		}
		children, seen[dir] = append(children, child), true
	}
	return children, nil
}
