package install

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// conflicts finds what works now and would not with GuardFile. Only a provider block that the root module lacks can do harm:
// core judges an overridden block by the module's own text.
func (r Requirement) conflicts(root module) ([]Problem, error) {
	var added []providerBlock
	for _, address := range r.Guarded {
		added = append(added, slices.DeleteFunc(slices.Clone(r.blocksOf[address]), root.has)...)
	}
	if len(added) == 0 {
		return nil, nil
	}
	var problems []Problem
	// A module with a provider block inherits no provider, and core refuses count, for_each, depends_on and providers on its call.
	for _, call := range r.project.callsOfRoot(r.core) {
		problems = append(problems, Problem{
			Message: fmt.Sprintf("%s:%d calls this folder as a module. With %s it would have its own configuration of %q, and stop taking its caller's",
				call.Filename, call.Start.Line, GuardFile, added[0]),
			Fix: fmt.Sprintf("Add the empty block `provider %q {}` to a .tf file here, which still inherits, and run `tfshim require` again.", added[0].name),
		})
	}
	queries, err := readQueries(r.project.Dir)
	// Core adds a query file's blocks after the override files', and then finds two.
	for _, block := range queries.blocks {
		if (module{blocks: added}).has(block) {
			problems = append(problems, Problem{
				Message: fmt.Sprintf("%s:%d has a block for the provider %q. `terraform query` would take the one in %s for a duplicate",
					block.at.Filename, block.at.Start.Line, block, GuardFile),
				Fix: "Move the block to a .tf file, where queries use it too, and run `tfshim require` again.",
			})
		}
	}
	return problems, err
}

func readQueries(dir string) (module, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return module{}, err
	}
	queries := newModule()
	for _, entry := range entries {
		name := entry.Name()
		isQuery := strings.HasSuffix(name, ".tfquery.hcl") || strings.HasSuffix(name, ".tfquery.json")
		if !isQuery || strings.HasPrefix(name, ".") {
			continue
		}
		path := filepath.Join(dir, name)
		text, err := os.ReadFile(path)
		if err == nil {
			err = queries.add(path, text)
		}
		if err != nil {
			return module{}, err
		}
	}
	return queries, nil
}

// callsOfRoot finds the module blocks below the root module, as in its tests and examples, whose source is the root module.
// What cannot be read or parsed is passed over, since core cannot load it either.
func (p Project) callsOfRoot(core Core) []hcl.Range {
	var calls []hcl.Range
	root, err := filepath.EvalSymlinks(p.Dir)
	if err != nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(dir string, entry fs.DirEntry, _ error) error {
		switch {
		case dir == root || !entry.IsDir():
			return nil
		case strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		paths, _ := moduleFiles(dir, core)
		for _, path := range paths {
			calls = append(calls, callsIn(path, root)...)
		}
		return nil
	})
	return calls
}

// callsIn finds a file's module blocks whose source is a folder above it.
func callsIn(path, folder string) []hcl.Range {
	text, _ := os.ReadFile(path)
	if !bytes.Contains(text, []byte("..")) {
		return nil
	}
	file, diagnostics := parseModuleFile(path, text)
	if diagnostics.HasErrors() {
		return nil
	}
	var calls []hcl.Range
	for _, block := range blocksIn(file.Body, "module", "name") {
		content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "source"}}})
		if argument := content.Attributes["source"]; argument != nil {
			if source, _ := stringOf(argument.Expr); filepath.Join(filepath.Dir(path), source) == folder {
				calls = append(calls, block.DefRange)
			}
		}
	}
	return calls
}
