package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

const guardHeader = "# Written by `tfshim require`; `tfshim require --undo` removes it.\n"

// Requirement is the GuardFile that some providers need in one root module.
type Requirement struct {
	// Guarded are the addresses that the file is for. The root module does not use the others that were asked for.
	Guarded []string
	// Unreached are provider blocks in modules. An override file reaches only its own module.
	Unreached []Problem
	// Conflicts are what the file would break. With any, it must not be written.
	Conflicts []Problem

	project Project
	core    Core
	guard   module
	// blocksOf lists the guard's blocks by address.
	blocksOf map[string][]providerBlock
}

// GuardPath returns where the user keeps GuardFile. Terragrunt copies it from there to the root module.
func (p Project) GuardPath() string {
	return filepath.Join(p.OwnDir(), GuardFile)
}

// Requirement reads the root module and the modules that `init` has installed.
func (p Project) Requirement(core Core, addresses []string) (Requirement, error) {
	locked, err := p.Locked()
	if err != nil {
		return Requirement{}, err
	}
	root, err := readModule(p.Dir, core, "")
	if err != nil {
		return Requirement{}, err
	}
	children, err := p.childModules(core)
	if err != nil {
		return Requirement{}, err
	}
	r := Requirement{project: p, core: core, guard: newModule(), blocksOf: map[string][]providerBlock{}}
	for _, address := range addresses {
		names := root.namesFor(address)
		_, isLocked := findLocked(locked, address)
		inChild := slices.ContainsFunc(children, func(child module) bool { return len(child.namesFor(address)) > 0 })
		switch {
		case len(names) > 0:
		// Terraform 0.12 knows a provider by its type alone, and has no lock file.
		case len(locked) == 0 && root.names[typeOf(address)] && root.sources[typeOf(address)] == "":
			names = []string{typeOf(address)}
		case isLocked || inChild:
			names = []string{r.declare(root, address)}
		default:
			continue
		}
		r.add(address, names, root, children)
	}
	r.Conflicts, err = r.conflicts(root)
	return r, err
}

// declare finds a local name for a provider that only modules use. They inherit by address, whatever the name.
func (r *Requirement) declare(root module, address string) string {
	name := typeOf(address)
	for root.names[name] || r.guard.names[name] {
		name = "tfshim-" + name
	}
	r.guard.names[name] = true
	if !root.means(name, address) {
		r.guard.sources[name] = strings.TrimPrefix(address, r.core.host()+"/")
	}
	return name
}

func (r *Requirement) add(address string, names []string, root module, children []module) {
	r.Guarded = append(r.Guarded, address)
	for _, name := range names {
		// Core lets an override file bring the default configuration, and never starts one that nothing uses.
		r.blocksOf[address] = append(r.blocksOf[address], providerBlock{name: name})
		for _, block := range root.blocks {
			if block.name == name && block.alias != "" {
				r.blocksOf[address] = append(r.blocksOf[address], block)
			}
		}
	}
	for _, child := range children {
		for _, block := range child.blocks {
			if child.means(block.name, address) {
				r.Unreached = append(r.Unreached, Problem{
					Message: fmt.Sprintf("%s cannot guard the provider block at %s:%d, which is in a module: its resources can still be changed without the shim",
						GuardFile, block.at.Filename, block.at.Start.Line),
					Fix: "Move the block to the root module, and run `tfshim require` again.",
				})
			}
		}
	}
}

func (r Requirement) text() []byte {
	var text bytes.Buffer
	quoted := func(s string) []byte { return hclwrite.TokensForValue(cty.StringVal(s)).Bytes() }
	text.WriteString(guardHeader)
	if len(r.guard.sources) > 0 {
		text.WriteString("\nterraform {\nrequired_providers {\n")
		for _, name := range slices.Sorted(maps.Keys(r.guard.sources)) {
			fmt.Fprintf(&text, "%s = { source = %s }\n", name, quoted(r.guard.sources[name]))
		}
		text.WriteString("}\n}\n")
	}
	for _, address := range r.Guarded {
		for _, block := range r.blocksOf[address] {
			fmt.Fprintf(&text, "\nprovider %s {\n", quoted(block.name))
			if block.alias != "" {
				fmt.Fprintf(&text, "alias = %s\n", quoted(block.alias))
			}
			// Core shows this line when it refuses the block.
			fmt.Fprintf(&text, "dynamic %q { # This project needs tfshim. Run: tfshim run -- %s ...\n", GuardBlock, r.core)
			text.WriteString("for_each = []\ncontent {}\n}\n}\n")
		}
	}
	return hclwrite.Format(text.Bytes())
}

// Write makes or renews the file, and says whether that changed it.
func (r Requirement) Write() (bool, error) {
	path, text := r.project.GuardPath(), r.text()
	old, err := readOwnGuard(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true, os.WriteFile(path, text, 0o644)
	case err != nil:
		return false, err
	case bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), text):
		return false, nil
	}
	return true, replaceFile(path, text)
}

// Lacking lists what the root module's GuardFile should guard and does not. With no such file, nothing lacks.
func (r Requirement) Lacking() ([]Problem, error) {
	guard, err := readGuard(r.project.OwnDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	guard.blocks = slices.DeleteFunc(guard.blocks, func(block providerBlock) bool { return !block.guarded })
	var problems []Problem
	for _, address := range r.Guarded {
		for _, block := range r.blocksOf[address] {
			if !guard.has(block) {
				problems = append(problems, Problem{
					Message: fmt.Sprintf("%s has rules, and %s lacks its configuration %q", address, GuardFile, block),
					Fix:     "Run `tfshim require` again.",
				})
			}
		}
	}
	return problems, nil
}

// Unrequire removes GuardFile, and says whether there was one.
func (p Project) Unrequire() (bool, error) {
	_, err := readOwnGuard(p.GuardPath())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, os.Remove(p.GuardPath())
}

// readOwnGuard refuses a file that holds settings of the user's, which writing or removing it would lose.
func readOwnGuard(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	file, diagnostics := parseModuleFile(path, text)
	if diagnostics.HasErrors() {
		return nil, fmt.Errorf("%w Mend or delete the file", diagnostics)
	}
	if line, found := foreignLine(file.Body.(*hclsyntax.Body), ""); found {
		return nil, fmt.Errorf("%s:%d: tfshim did not write this, so the file is left as it is. Move the setting to a file of your own", path, line)
	}
	return text, nil
}

// foreignLine finds an argument or a block that Write never puts in a block of this type.
func foreignLine(body *hclsyntax.Body, blockType string) (int, bool) {
	for name, argument := range body.Attributes {
		entry, isObject := argument.Expr.(*hclsyntax.ObjectConsExpr)
		ours := blockType == "provider" && name == "alias" ||
			blockType == "required_providers" && isObject && len(entry.Items) == 1 && sourceIn(entry) != ""
		if !ours {
			return argument.NameRange.Start.Line, true
		}
	}
	for _, block := range body.Blocks {
		if block.Type == "dynamic" && slices.Equal(block.Labels, []string{GuardBlock}) {
			continue
		}
		if !slices.Contains([]string{"/provider", "/terraform", "terraform/required_providers"}, blockType+"/"+block.Type) {
			return block.TypeRange.Start.Line, true
		}
		if line, found := foreignLine(block.Body, block.Type); found {
			return line, true
		}
	}
	return 0, false
}
