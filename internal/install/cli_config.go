package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/hcl/ast"

	"github.com/tfshim/tfshim/internal/workdir"
)

// config is the whole CLI config: its files, in the order in which core reads them.
type config struct {
	core  workdir.Core
	files []configFile
	// skipped holds the error of each file that core would warn of and skip. Merged into one file, such a file would spoil the others.
	skipped []error
}

// installation is a provider_installation block.
type installation struct {
	file  configFile
	block *ast.ObjectItem
}

// override is an entry of a dev_overrides block.
type override struct {
	address, dir string
	entry        *ast.ObjectItem
}

func (u User) config(core workdir.Core) config {
	whole := config{core: core}
	for _, path := range u.configPaths(core) {
		file, err := readConfig(path)
		if err == nil {
			file, err = file.asDecodedBy(core)
		}
		if err != nil {
			whole.skipped = append(whole.skipped, err)
			continue
		}
		whole.files = append(whole.files, file)
	}
	return whole
}

func (c config) skippedProblems() []workdir.Problem {
	var problems []workdir.Problem
	for _, err := range c.skipped {
		problems = append(problems, workdir.Problem{Message: fmt.Sprintf("%s. The whole file is skipped, as %s skips it", err, c.core)})
	}
	return problems
}

// installations lists every provider_installation block. Core obeys only the first.
func (c config) installations() []installation {
	var all []installation
	for _, file := range c.files {
		all = append(all, file.installations()...)
	}
	return all
}

func (f configFile) installations() []installation {
	var all []installation
	for _, block := range blocksNamed(f.items, installationBlock) {
		// Core passes over a block that is written with "=".
		if f.isJSON() || block.Assign.Line == 0 {
			all = append(all, installation{file: f, block: block})
		}
	}
	return all
}

func (i installation) where() string {
	if i.file.isJSON() {
		return i.file.path
	}
	return fmt.Sprintf("%s:%d", i.file.path, i.block.Pos().Line)
}

// overrides leaves out what core would reject: a malformed entry, and a block that comes after another method.
func (i installation) overrides(core workdir.Core) []override {
	var all []override
	methods := bodyOf(i.block).List.Items
	if other := slices.IndexFunc(methods, func(m *ast.ObjectItem) bool { return nameOf(m) != overridesBlock }); other >= 0 {
		methods = methods[:other]
	}
	for _, block := range blocksNamed(methods, overridesBlock) {
		for _, entry := range bodyOf(block).List.Items {
			address, err := core.Address(nameOf(entry))
			if dir, ok := entry.Val.(*ast.LiteralType); ok && err == nil {
				all = append(all, override{address: address, dir: textOf(dir.Token), entry: entry})
			}
		}
	}
	return all
}

// overrides maps each address that core overrides to its folder.
func (c config) overrides() map[string]string {
	dirs := map[string]string{}
	if all := c.installations(); len(all) > 0 {
		for _, entry := range all[0].overrides(c.core) {
			dirs[entry.address] = entry.dir
		}
	}
	return dirs
}

// flatten writes one file that means to core what all the files do together, but has the given overrides.
func (c config) flatten(overrides map[string]string) string {
	var settings []string
	placed := map[string]int{}
	for _, file := range c.files {
		earlier := len(settings)
		for _, item := range file.items {
			if nameOf(item) == installationBlock {
				continue
			}
			name := nameOf(item)
			for _, label := range item.Keys[1:] {
				name += "\x00" + textOf(label.Token)
			}
			// Between files, core takes the first of a plain setting and the last of a labelled block.
			if i, seen := placed[name]; !seen || i >= earlier {
				placed[name] = len(settings)
				settings = append(settings, file.render(item))
			} else if len(item.Keys) > 1 {
				settings[i] = file.render(item)
			}
		}
	}
	return strings.Join(settings, "") + c.installationWith(overrides)
}

func (c config) installationWith(overrides map[string]string) string {
	var methods []string
	if len(overrides) > 0 {
		methods = append(methods, overridesText(overrides, ""))
	}
	if all := c.installations(); len(all) > 0 {
		for _, method := range bodyOf(all[0].block).List.Items {
			if nameOf(method) != overridesBlock {
				methods = append(methods, all[0].file.render(method))
			}
		}
	}
	// An empty block would leave `init` no way to install anything.
	if len(methods) == 0 {
		return ""
	}
	return installationBlock + " {\n" + strings.Join(methods, "") + "}\n"
}

func overridesText(overrides map[string]string, indent string) string {
	lines := []string{overridesBlock + " {"}
	for _, address := range slices.Sorted(maps.Keys(overrides)) {
		lines = append(lines, "  "+quote(address)+" = "+quote(overrides[address]))
	}
	return indent + strings.Join(append(lines, "}"), "\n"+indent) + "\n"
}

// leadsToShim says whether core would start the shim for an override.
func leadsToShim(address, dir string) bool {
	executable, err := workdir.ExecutableIn(dir, address)
	return err == nil && workdir.IsShim(executable)
}
