package require

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfshim/tfshim/internal/modules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/workdir"
)

const (
	// File is the override file in the root module that `tfshim require` writes.
	File = modules.OwnFile
	// Block is the type of a block in File. Only the shim's schema has it, so core stops without the shim.
	// It is written as a dynamic block, the only unknown content that core rejects in a provider block that is overridden.
	Block = "tfshim"
)

// Guards says whether the root module's File has Block for the provider at address.
func Guards(p workdir.Project, address string) bool {
	return len(Guarded(p, []string{address})) > 0
}

// Guarded picks the addresses that the root module's File is for.
// A file that cannot be read guards nothing: core stops at it by itself.
func Guarded(p workdir.Project, addresses []string) []string {
	guard, err := readGuard(p.Dir)
	if err != nil {
		return nil
	}
	locked, _ := p.Locked()
	root, err := modules.Read(p.Dir, workdir.CoreOf(locked), "required_providers")
	if err != nil {
		// A saved plan carries its own copy of the configuration.
		root = modules.New()
	}
	maps.Copy(root.Sources, guard.Sources)
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
		return !slices.ContainsFunc(guard.Blocks, func(block modules.ProviderBlock) bool {
			// Terraform 0.12 knows a provider by its type alone, and has no lock file.
			byType := len(locked) == 0 && block.Name == workdir.TypeOf(address)
			return isGuarded(block) && (byType || root.Means(block.Name, address))
		})
	})
}

func readGuard(dir string) (modules.Module, error) {
	path := filepath.Join(dir, File)
	text, err := os.ReadFile(path)
	if err != nil {
		return modules.Module{}, err
	}
	guard := modules.New()
	err = guard.Add(path, text)
	return guard, err
}

// CheckGuarded fails if one of the provider's blocks in the root module has an argument that the provider does not take.
// Core skips that check for a block that is overridden, so with File there it would not report a misspelt assume_role.
func CheckGuarded(p workdir.Project, address string, arguments schema.Object) error {
	locked, _ := p.Locked()
	root, err := modules.Read(p.Dir, workdir.CoreOf(locked), "provider")
	if err != nil {
		// Core stops at such a file by itself, unless it has a saved plan's copy.
		return nil
	}
	for _, block := range root.Blocks {
		if !root.Means(block.Name, address) {
			continue
		}
		_, diagnostics := block.Body.Content(providerBlockSchema(arguments))
		for _, diagnostic := range diagnostics {
			if slices.Contains([]string{"Unsupported argument", "Unsupported block type", "Extraneous JSON object property"}, diagnostic.Summary) {
				return fmt.Errorf("%w (tfshim checks this, because Terraform skips its own check in a block that %s overrides.)", diagnostic, File)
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

// isGuarded reports whether a provider block has the guard's Block in it.
func isGuarded(block modules.ProviderBlock) bool {
	return slices.ContainsFunc(modules.BlocksIn(block.Body, "dynamic", "type"), func(b *hcl.Block) bool { return b.Labels[0] == Block })
}
