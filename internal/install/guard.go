package install

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
)

const (
	// GuardFile is the override file in the root module that `tfshim require` writes.
	GuardFile = "tfshim_override.tf"
	// GuardArgument is the provider argument in GuardFile. Only the shim's schema has it, so core stops without the shim.
	GuardArgument = "tfshim"
)

// Guards says whether the root module's GuardFile sets GuardArgument for the provider at address.
// Files that cannot be read guard nothing: core stops at them by itself.
func (p Project) Guards(address string) bool {
	guard, err := readGuard(p.Dir)
	if err != nil {
		return false
	}
	locked, _ := p.Locked()
	root, err := readModule(p.Dir, CoreOf(locked), "required_providers")
	if err != nil {
		// A saved plan carries its own copy of the configuration.
		root = module{sources: map[string]string{}}
	}
	maps.Copy(root.sources, guard.sources)
	return slices.ContainsFunc(guard.blocks, func(block providerBlock) bool {
		return block.guarded && (block.name == typeOf(address) || root.means(block.name, address))
	})
}

func readGuard(dir string) (module, error) {
	path := filepath.Join(dir, GuardFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return module{}, err
	}
	guard := module{sources: map[string]string{}}
	err = guard.add(path, text)
	return guard, err
}
