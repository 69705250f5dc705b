package install

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
)

// module is what a module's files say of providers. What core would reject in them is passed over: core will say so.
type module struct {
	// sources maps a local name to its source in required_providers.
	sources map[string]string
	blocks  []providerBlock
}

type providerBlock struct {
	name, alias string
	// guarded says that the block sets GuardArgument.
	guarded bool
	at      hcl.Range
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

// readModule parses only the files that hold the word, since a plugin must not pay for a large module at each start.
func readModule(dir string, core Core, word string) (module, error) {
	paths, err := moduleFiles(dir, core)
	if err != nil {
		return module{}, err
	}
	read := module{sources: map[string]string{}}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err == nil && bytes.Contains(text, []byte(word)) {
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
		return json.Parse(text, path)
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
				m.sources[name] = sourceIn(entry.Expr)
			}
		}
	}
	for _, block := range blocksIn(file.Body, "provider", "name") {
		content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "alias"}, {Name: GuardArgument}}})
		found := providerBlock{name: block.Labels[0], guarded: content.Attributes[GuardArgument] != nil, at: block.DefRange}
		if alias := content.Attributes["alias"]; alias != nil {
			found.alias, _ = stringOf(alias.Expr)
		}
		if !m.has(found) {
			m.blocks = append(m.blocks, found)
		}
	}
	return nil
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
