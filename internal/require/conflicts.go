package require

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfshim/tfshim/internal/modules"
	"github.com/tfshim/tfshim/internal/workdir"
)

// conflicts finds what works now and would stop working with File. Only a provider block that File adds can do harm.
// Where File overrides a block of the root module, core still goes by the root module's own text.
func (r Requirement) conflicts(root modules.Module) ([]workdir.Problem, error) {
	var added []modules.ProviderBlock
	for _, address := range r.Guarded {
		added = append(added, slices.DeleteFunc(slices.Clone(r.blocksOf[address]), root.Has)...)
	}
	if len(added) == 0 {
		return nil, nil
	}
	var problems []workdir.Problem
	// A module with a provider block inherits no provider, and core refuses count, for_each, depends_on and providers on its call.
	for _, call := range callsOfRoot(r.project, r.core) {
		problems = append(problems, workdir.Problem{
			Message: fmt.Sprintf("%s:%d calls this folder as a module. With %s, the module would have its own configuration of %q, and stop taking its caller's",
				call.Filename, call.Start.Line, File, added[0]),
			Fix: fmt.Sprintf("Add the empty block `provider %q {}` to a .tf file here, which still inherits, and run `tfshim require` again.", added[0].Name),
		})
	}
	queries, err := readQueries(r.project.Dir)
	// Core adds a query file's blocks after the override files', and then finds two.
	for _, block := range queries.Blocks {
		if (modules.Module{Blocks: added}).Has(block) {
			problems = append(problems, workdir.Problem{
				Message: fmt.Sprintf("%s:%d has a block for the provider %q. `terraform query` would take the block in %s for a duplicate",
					block.At.Filename, block.At.Start.Line, block, File),
				Fix: "Move the block to a .tf file, where queries use it too, and run `tfshim require` again.",
			})
		}
	}
	return problems, err
}

func readQueries(dir string) (modules.Module, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return modules.Module{}, err
	}
	queries := modules.New()
	for _, entry := range entries {
		name := entry.Name()
		isQuery := strings.HasSuffix(name, ".tfquery.hcl") || strings.HasSuffix(name, ".tfquery.json")
		if !isQuery || strings.HasPrefix(name, ".") {
			continue
		}
		path := filepath.Join(dir, name)
		text, err := os.ReadFile(path)
		if err == nil {
			err = queries.Add(path, text)
		}
		if err != nil {
			return modules.Module{}, err
		}
	}
	return queries, nil
}

// callsOfRoot finds the module blocks below the root module, as in its tests and examples, whose source is the root module.
// What cannot be read or parsed is passed over, since core cannot load it either.
func callsOfRoot(p workdir.Project, core workdir.Core) []hcl.Range {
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
		paths, _ := modules.Files(dir, core)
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
	file, diagnostics := modules.ParseFile(path, text)
	if diagnostics.HasErrors() {
		return nil
	}
	var calls []hcl.Range
	for _, block := range modules.BlocksIn(file.Body, "module", "name") {
		content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "source"}}})
		if argument := content.Attributes["source"]; argument != nil {
			if source, _ := workdir.StringOf(argument.Expr); filepath.Join(filepath.Dir(path), source) == folder {
				calls = append(calls, block.DefRange)
			}
		}
	}
	return calls
}
