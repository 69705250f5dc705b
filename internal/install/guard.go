package install

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfshim/tfshim/internal/schema"
)

const (
	// GuardFile is the override file in the root module that `tfshim require` writes.
	GuardFile = "tfshim_override.tf"
	// GuardBlock is the type of a block in GuardFile. Only the shim's schema has it, so core stops without the shim.
	// It is written as a dynamic block: in a provider block that is overridden, core passes over all else that it does not know.
	GuardBlock = "tfshim"
)

// Guards says whether the root module's GuardFile has GuardBlock for the provider at address.
func (p Project) Guards(address string) bool {
	return len(p.Guarded([]string{address})) > 0
}

// Guarded picks the addresses that the root module's GuardFile is for.
// A file that cannot be read guards nothing: core stops at it by itself.
func (p Project) Guarded(addresses []string) []string {
	guard, err := readGuard(p.Dir)
	if err != nil {
		return nil
	}
	locked, _ := p.Locked()
	root, err := readModule(p.Dir, CoreOf(locked), "required_providers")
	if err != nil {
		// A saved plan carries its own copy of the configuration.
		root = newModule()
	}
	maps.Copy(root.sources, guard.sources)
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
		return !slices.ContainsFunc(guard.blocks, func(block providerBlock) bool {
			// Terraform 0.12 knows a provider by its type alone, and has no lock file.
			return block.guarded && (root.means(block.name, address) || len(locked) == 0 && block.name == typeOf(address))
		})
	})
}

func readGuard(dir string) (module, error) {
	path := filepath.Join(dir, GuardFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return module{}, err
	}
	guard := newModule()
	err = guard.add(path, text)
	return guard, err
}

// CheckGuarded finds what the provider does not take in its blocks in the root module.
// Core would, were they not overridden: with GuardFile there, it passes over a misspelt assume_role without a word.
func (p Project) CheckGuarded(address string, arguments schema.Object) error {
	locked, _ := p.Locked()
	root, err := readModule(p.Dir, CoreOf(locked), "provider")
	if err != nil {
		// Core stops at such a file by itself, unless it has a saved plan's copy.
		return nil
	}
	for _, block := range root.blocks {
		if !root.means(block.name, address) {
			continue
		}
		_, diagnostics := block.body.Content(providerBlockSchema(arguments))
		for _, diagnostic := range diagnostics {
			if slices.Contains([]string{"Unsupported argument", "Unsupported block type", "Extraneous JSON object property"}, diagnostic.Summary) {
				return fmt.Errorf("%w (tfshim checks this, because Terraform does not in a block that %s overrides.)", diagnostic, GuardFile)
			}
		}
	}
	return nil
}

func providerBlockSchema(arguments schema.Object) *hcl.BodySchema {
	body := &hcl.BodySchema{
		Attributes: []hcl.AttributeSchema{{Name: "alias"}, {Name: "version"}, {Name: "for_each"}},
		Blocks:     []hcl.BlockHeaderSchema{{Type: "_"}, {Type: "dynamic", LabelNames: []string{"type"}}},
	}
	for _, name := range arguments.Names() {
		field := arguments[name]
		if !field.Block {
			body.Attributes = append(body.Attributes, hcl.AttributeSchema{Name: name})
		}
		// Core lets an argument that is a list of objects be written as blocks.
		if field.Block || field.Type.IsCollectionType() && field.Type.ElementType().IsObjectType() {
			body.Blocks = append(body.Blocks, hcl.BlockHeaderSchema{Type: name})
		}
	}
	return body
}
