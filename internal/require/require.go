// Package require writes and reads the guard of `tfshim require`: an override file with a block that only the shim's schema has,
// so that core stops when it runs without the shim.
package require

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

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/modules"
	"github.com/tfshim/tfshim/internal/workdir"
)

const guardHeader = "# Written by `tfshim require`; `tfshim require --undo` removes it.\n"

// Requirement is the File that some providers need in one root module.
type Requirement struct {
	// Guarded are the addresses that the file is for. An address that the project does not use is left out.
	Guarded []string
	// Unreached are provider blocks in modules. An override file reaches only its own module.
	Unreached []workdir.Problem
	// Conflicts are what the file would break. With any, it must not be written.
	Conflicts []workdir.Problem

	project workdir.Project
	core    workdir.Core
	guard   modules.Module
	// blocksOf lists the guard's blocks by address.
	blocksOf map[string][]modules.ProviderBlock
}

// Path returns where the user keeps File. Terragrunt copies it from there to the root module.
func Path(p workdir.Project) string {
	return filepath.Join(p.OwnDir(), File)
}

// For works out the Requirement of some providers. It reads the root module and the modules that `init` has installed.
func For(p workdir.Project, core workdir.Core, addresses []string) (Requirement, error) {
	locked, err := p.Locked()
	if err != nil {
		return Requirement{}, err
	}
	root, err := modules.Read(p.Dir, core, "")
	if err != nil {
		return Requirement{}, err
	}
	children, err := modules.Children(p, core)
	if err != nil {
		return Requirement{}, err
	}
	r := Requirement{project: p, core: core, guard: modules.New(), blocksOf: map[string][]modules.ProviderBlock{}}
	for _, address := range addresses {
		names := root.NamesFor(address)
		_, isLocked := workdir.FindLocked(locked, address)
		inChild := slices.ContainsFunc(children, func(child modules.Module) bool { return len(child.NamesFor(address)) > 0 })
		switch {
		case len(names) > 0:
		// Terraform 0.12 knows a provider by its type alone, and has no lock file.
		case len(locked) == 0 && root.Names[workdir.TypeOf(address)] && root.Sources[workdir.TypeOf(address)] == "":
			names = []string{workdir.TypeOf(address)}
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
func (r *Requirement) declare(root modules.Module, address string) string {
	name := workdir.TypeOf(address)
	for root.Names[name] || r.guard.Names[name] {
		name = "tfshim-" + name
	}
	r.guard.Names[name] = true
	if !root.Means(name, address) {
		r.guard.Sources[name] = strings.TrimPrefix(address, r.core.Host()+"/")
	}
	return name
}

func (r *Requirement) add(address string, names []string, root modules.Module, children []modules.Module) {
	r.Guarded = append(r.Guarded, address)
	for _, name := range names {
		// An override file may add the default configuration. If no resource uses that configuration, core never starts it.
		r.blocksOf[address] = append(r.blocksOf[address], modules.ProviderBlock{Name: name})
		for _, block := range root.Blocks {
			if block.Name == name && block.Alias != "" {
				r.blocksOf[address] = append(r.blocksOf[address], block)
			}
		}
	}
	for _, child := range children {
		for _, block := range child.Blocks {
			if child.Means(block.Name, address) {
				r.Unreached = append(r.Unreached, workdir.Problem{
					Message: fmt.Sprintf("%s cannot guard the provider block at %s:%d, which is in a module: its resources can still be changed without the shim",
						File, block.At.Filename, block.At.Start.Line),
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
	if len(r.guard.Sources) > 0 {
		text.WriteString("\nterraform {\nrequired_providers {\n")
		for _, name := range slices.Sorted(maps.Keys(r.guard.Sources)) {
			fmt.Fprintf(&text, "%s = { source = %s }\n", name, quoted(r.guard.Sources[name]))
		}
		text.WriteString("}\n}\n")
	}
	for _, address := range r.Guarded {
		for _, block := range r.blocksOf[address] {
			fmt.Fprintf(&text, "\nprovider %s {\n", quoted(block.Name))
			if block.Alias != "" {
				fmt.Fprintf(&text, "alias = %s\n", quoted(block.Alias))
			}
			// Core shows this line when it refuses the block.
			fmt.Fprintf(&text, "dynamic %q { # This project needs tfshim. Run: tfshim run -- %s ...\n", Block, r.core)
			text.WriteString("for_each = []\ncontent {}\n}\n}\n")
		}
	}
	return hclwrite.Format(text.Bytes())
}

// Write makes or renews the file, and says whether that changed it.
func (r Requirement) Write() (bool, error) {
	path, text := Path(r.project), r.text()
	old, err := readOwnGuard(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true, os.WriteFile(path, text, 0o644)
	case err != nil:
		return false, err
	case bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), text):
		return false, nil
	}
	return true, disk.Replace(path, text)
}

// Lacking lists the provider configurations that File should guard and does not. It is empty if there is no such file.
func (r Requirement) Lacking() ([]workdir.Problem, error) {
	guard, err := readGuard(r.project.OwnDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	guard.Blocks = slices.DeleteFunc(guard.Blocks, func(block modules.ProviderBlock) bool { return !isGuarded(block) })
	var problems []workdir.Problem
	for _, address := range r.Guarded {
		for _, block := range r.blocksOf[address] {
			if !guard.Has(block) {
				problems = append(problems, workdir.Problem{
					Message: fmt.Sprintf("%s has rules, and %s lacks its configuration %q", address, File, block),
					Fix:     "Run `tfshim require` again.",
				})
			}
		}
	}
	return problems, nil
}

// Undo removes File, and says whether there was one.
func Undo(p workdir.Project) (bool, error) {
	_, err := readOwnGuard(Path(p))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, os.Remove(Path(p))
}

// readOwnGuard refuses a file that holds settings of the user's, which writing or removing it would lose.
func readOwnGuard(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	file, diagnostics := modules.ParseFile(path, text)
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
		onlySource := isObject && len(entry.Items) == 1 && modules.SourceIn(entry) != ""
		isAlias := blockType == "provider" && name == "alias"
		ours := isAlias || blockType == "required_providers" && onlySource
		if !ours {
			return argument.NameRange.Start.Line, true
		}
	}
	for _, block := range body.Blocks {
		if block.Type == "dynamic" && slices.Equal(block.Labels, []string{Block}) {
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
