package install

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/workdir"
)

// CoreLinks is a temporary folder for the front of PATH, with links to the shim that are named for the cores.
// Through them each command of a script or a provisioner gets the overrides that it needs, and `init` none.
type CoreLinks struct{ scratch disk.Scratch }

// dormantSuffix ends the name of a link that is not to be found until core is running.
const dormantSuffix = ".dormant"

// LinkCores returns nil if there is no core to link. startsCore says that the program about to run has a core's name.
// If that program is a script, it may look for the next terraform on PATH, find our link, and so be run twice.
// The link for a script therefore stays dormant until WakeCoreLinks.
func LinkCores(shim, tempDir string, startsCore bool) (*CoreLinks, error) {
	var names []string
	for _, core := range []workdir.Core{workdir.Terraform, workdir.OpenTofu} {
		switch path, err := exec.LookPath(string(core)); {
		case err != nil || workdir.IsShim(path):
		case startsCore && isScript(path):
			names = append(names, string(core)+dormantSuffix)
		default:
			names = append(names, string(core))
		}
	}
	if names == nil {
		return nil, nil
	}
	folder, err := disk.NewScratch(tempDir, workdir.SessionPrefix)
	if err != nil {
		return nil, fmt.Errorf("making a temporary folder: %w", err)
	}
	for _, name := range names {
		if err := linkShim(folder.Dir, name, shim); err != nil {
			return nil, errors.Join(fmt.Errorf("linking %s to the shim: %w", filepath.Join(folder.Dir, name), err), folder.Remove())
		}
	}
	return &CoreLinks{folder}, nil
}

// WakeCoreLinks is for a plugin, whose start shows that core is running. Core starts its providers before any provisioner.
func WakeCoreLinks(searchPath []string) {
	if i := slices.IndexFunc(searchPath, workdir.InSession); i >= 0 {
		for _, core := range []workdir.Core{workdir.Terraform, workdir.OpenTofu} {
			link := filepath.Join(searchPath[i], string(core))
			// The rename fails if no link is dormant, or if another plugin has woken the link first.
			_ = os.Rename(link+dormantSuffix, link)
		}
	}
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}

// WithoutCoreLinks returns a value of PATH less the folders of LinkCores.
func WithoutCoreLinks(path string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(path, string(os.PathListSeparator)), workdir.InSession), string(os.PathListSeparator))
}

// Before returns a value of PATH with the links in front.
func (l *CoreLinks) Before(path string) string {
	return l.scratch.Dir + string(os.PathListSeparator) + path
}

// Close removes the folder.
func (l *CoreLinks) Close() error {
	return l.scratch.Remove()
}
