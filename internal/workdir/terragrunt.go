package workdir

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfshim/tfshim/internal/disk"
)

// Terragrunt runs core in DOWNLOADS/HASH/HASH[/SUBFOLDER], on a copy of a module's whole source with the unit's files laid over it.
const (
	// terragruntCache is DOWNLOADS in the unit's folder, unless the user has moved it.
	terragruntCache = ".terragrunt-cache"
	// terragruntStamp is a file that Terragrunt writes at the top of the copy.
	terragruntStamp = ".terragrunt-source-version"
)

// OwnDir returns dir, unless that is in a module that Terragrunt downloaded. Then it returns the unit's folder or,
// where the downloads are kept elsewhere, the folder that holds them. What lies below that may be a stranger's.
func OwnDir(dir string) string {
	separator := string(filepath.Separator)
	if unit, _, cached := strings.Cut(dir, separator+terragruntCache+separator); cached {
		return unit
	}
	own := dir
	for above := dir; filepath.Dir(above) != above; above = filepath.Dir(above) {
		if disk.Exists(filepath.Join(above, terragruntStamp)) {
			own = filepath.Dir(filepath.Dir(above))
		}
	}
	return own
}

// OwnDir returns the folder in which the user keeps this root module's files.
func (p Project) OwnDir() string {
	return OwnDir(p.Dir)
}

// IsUnit says whether a folder is a Terragrunt unit.
func IsUnit(dir string) bool {
	return disk.Exists(filepath.Join(dir, "terragrunt.hcl")) || disk.Exists(filepath.Join(dir, "terragrunt.hcl.json"))
}

// Initialized says whether `init` has installed providers.
func (p Project) Initialized() bool {
	return disk.Exists(p.LockFile()) && disk.Exists(filepath.Join(p.DataDir, "providers"))
}

// UnitProject returns the root module that Terragrunt last prepared for the unit in dir.
// There is one for each source that the unit has had.
func UnitProject(dir, dataDir string) (Project, bool) {
	if !IsUnit(dir) {
		return Project{}, false
	}
	var newest Project
	var newestTime time.Time
	_ = filepath.WalkDir(filepath.Join(dir, terragruntCache), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		if entry.Name() == ".git" || entry.Name() == ".terraform" {
			return fs.SkipDir
		}
		// Terragrunt writes this list of the unit's files anew in each run.
		copied, err := os.Stat(filepath.Join(path, ".terragrunt-module-manifest"))
		if project := NewProject(path, dataDir); err == nil && project.Initialized() && copied.ModTime().After(newestTime) {
			newest, newestTime = project, copied.ModTime()
		}
		return nil
	})
	return newest, newest != Project{}
}
