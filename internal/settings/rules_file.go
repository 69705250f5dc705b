package settings

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/workdir"
)

// LoadRules returns the rules that apply to a project, or nil if there is no rules file.
// It never looks in a downloaded module, whose `upstream` would run a stranger's program.
func (s Settings) LoadRules(project workdir.Project) (*rules.File, error) {
	if s.RulesFile != "" {
		return rules.Load(s.RulesFile)
	}
	if path, found := rules.Find(project.OwnDir()); found {
		return rules.Load(path)
	}
	return nil, nil
}

// RequireRules is LoadRules for a command that has nothing to do without them. Under auto, no file is as an empty one.
func (s Settings) RequireRules(project workdir.Project) (*rules.File, error) {
	file, err := s.LoadRules(project)
	switch {
	case err != nil || file != nil:
		return file, err
	case s.Auto.On:
		return rules.Parse(filepath.Join(project.OwnDir(), rules.FileName), nil)
	}
	return nil, fmt.Errorf("there is no .tfshim.hcl in %s or above it; write one, or name it with --rules", project.OwnDir())
}

// UnreadRules names the rules files that a user may take to apply, and that LoadRules passed over. file may be nil.
func (s Settings) UnreadRules(project workdir.Project, file *rules.File) []workdir.Problem {
	if s.RulesFile != "" {
		return nil
	}
	var unread []workdir.Problem
	if path, found := downloadedRules(project); found {
		unread = append(unread, workdir.Problem{
			Message: path + " came with a downloaded module, so it is not read",
			Fix:     "Copy the rules that you trust to a .tfshim.hcl of your own.",
		})
	}
	if file == nil {
		return unread
	}
	if hidden, hides := file.Hides(); hides {
		unread = append(unread, workdir.Problem{
			Message: fmt.Sprintf("%s hides %s, whose rules do not apply", hidden.By, hidden.Path),
			Fix:     fmt.Sprintf("Add `%s` at its top, or `include = []` if that is meant.", hidden.Include()),
		})
	}
	return unread
}

// downloadedRules passes over a copy of the file that applies, as when a unit's source is its own repository.
func downloadedRules(project workdir.Project) (string, bool) {
	path, found := rules.Find(project.Dir)
	if !found || workdir.OwnDir(filepath.Dir(path)) == filepath.Dir(path) {
		return "", false
	}
	for own, found := rules.Find(project.OwnDir()); found; own, found = rules.FindAbove(filepath.Dir(own)) {
		if sameText(path, own) {
			return "", false
		}
	}
	return path, true
}

func sameText(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return false
	}
	if !infoA.Mode().IsRegular() || infoA.Size() != infoB.Size() {
		return false
	}
	textA, errA := os.ReadFile(a)
	textB, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(textA, textB)
}

// RulesFor returns the rules that apply to one version of a provider, with auto. file may be nil.
func (s Settings) RulesFor(file *rules.File, address, version string) rules.Set {
	if s.Disabled {
		return rules.Set{}
	}
	return file.SelectWithAuto(address, version, s.Auto)
}

// DigestOf returns the digest of the rules that apply to a provider. file may be nil.
func (s Settings) DigestOf(file *rules.File, address string) string {
	return s.RulesFor(file, address, "").Digest()
}
