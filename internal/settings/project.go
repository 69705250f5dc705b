package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfshim/tfshim/internal/workdir"
)

// Project returns the root module in dir or, for a Terragrunt unit, the one in its cache.
func (s Settings) Project(dir string) (workdir.Project, error) {
	project, err := s.ProjectAt(dir)
	if err != nil || project.Initialized() {
		return project, err
	}
	if cached, found := workdir.UnitProject(project.Dir, s.dataDir); found {
		return cached, nil
	}
	return project, nil
}

// ProjectAt returns the root module of a core that runs in dir; "" is the working directory. Links are resolved,
// so that a command and the plugins that core starts for it see the same parent folders.
func (s Settings) ProjectAt(dir string) (workdir.Project, error) {
	working, err := os.Getwd()
	if err != nil {
		return workdir.Project{}, err
	}
	if !filepath.IsAbs(dir) {
		// Not filepath.Join, which would cancel ".." against a link.
		dir = working + string(filepath.Separator) + dir
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return workdir.Project{}, fmt.Errorf("finding the root module: %w", err)
	}
	return workdir.NewProject(resolved, s.dataDir), nil
}

// FirstStep is the advice for a lock file that names no provider. If an override has emptied it, a plain init would
// lock the newest release.
func (s Settings) FirstStep(project workdir.Project) string {
	if lost := s.User.Unlocked(project); len(lost) > 0 {
		return strings.TrimSuffix(project.LostPin(workdir.Terraform, lost[0]).Fix, ".")
	}
	return "Run `init` first"
}
