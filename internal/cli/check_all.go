package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/workdir"
)

// allChecked is the JSON output of `check --all`. Its folders start at the one that was searched.
type allChecked struct {
	OK    bool          `json:"ok"`
	Roots []checkedRoot `json:"roots"`
	// NoRules have no rules file.
	NoRules []string `json:"no_rules"`
	// NotInitialized have a lock file or are a Terragrunt unit, but lack their providers.
	NotInitialized []string `json:"not_initialized"`
}

type checkedRoot struct {
	Dir string `json:"dir"`
	checkResult
}

func (e environment) checkAll(dir string, options checkOptions) (allChecked, error) {
	all := allChecked{OK: true, Roots: []checkedRoot{}, NoRules: []string{}, NotInitialized: []string{}}
	top, err := e.ProjectAt(dir)
	if err != nil {
		return all, err
	}
	err = filepath.WalkDir(top.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		// Downloaded modules are in hidden folders. So are the units that Terragrunt generates for a stack.
		if path != top.Dir && strings.HasPrefix(entry.Name(), ".") && entry.Name() != ".terragrunt-stack" {
			return fs.SkipDir
		}
		project, err := e.Project(path)
		if err == nil {
			name, _ := filepath.Rel(top.Dir, path)
			e.checkRoot(&all, filepath.ToSlash(name), project, options)
		}
		return err
	})
	if err == nil && len(all.Roots) == 0 {
		err = fmt.Errorf("no root module in or below %s is initialised and has rules, so nothing was checked", top.Dir)
	}
	return all, err
}

func (e environment) checkRoot(all *allChecked, name string, project workdir.Project, options checkOptions) {
	if !project.Initialized() {
		if _, err := os.Stat(project.LockFile()); err == nil || workdir.IsUnit(project.Dir) {
			all.NotInitialized = append(all.NotInitialized, name)
		}
		return
	}
	if file, err := e.LoadRules(project); file == nil && err == nil {
		all.NoRules = append(all.NoRules, name)
		return
	}
	result := e.check(project.Dir, options)
	all.OK, all.Roots = all.OK && result.OK, append(all.Roots, checkedRoot{name, result})
}

func (a allChecked) print(cmd *cobra.Command) {
	var failed []string
	for _, root := range a.Roots {
		printf(cmd, "== %s\n", root.Dir)
		root.print(cmd)
		printf(cmd, "\n")
		if !root.OK {
			failed = append(failed, root.Dir)
		}
	}
	printf(cmd, "Root modules checked: %d\n", len(a.Roots))
	list := func(title string, dirs []string) {
		if len(dirs) > 0 {
			printf(cmd, "%s: %s\n", title, strings.Join(dirs, ", "))
		}
	}
	list("Without rules", a.NoRules)
	list("Not initialised, so not checked", a.NotInitialized)
	list("Failed", failed)
}
