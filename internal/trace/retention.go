package trace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfshim/tfshim/internal/parent"
)

// A command's folder is named for its kind and its owner.
const (
	planPrefix  = "plan-"
	applyPrefix = "apply-"
)

// stage is how far a command got. A command replaces an earlier one in the recording only if it got at least as far.
type stage int

const (
	// refused is a command that started no provider, as with a mistyped flag or a locked state.
	refused stage = iota
	started
	validating
	planning
	applying
)

// command is one folder of a recording.
type command struct {
	folder, owner string
	isApply       bool
	files         []string
	marks         map[string]bool
	start         time.Time
}

// commands lists the folders, the earliest first. What cannot be listed is left out.
func (r Recording) commands() []command {
	var all []command
	entries, _ := os.ReadDir(r.Dir)
	for _, entry := range entries {
		if c, ours := readCommand(filepath.Join(r.Dir, entry.Name())); ours && entry.IsDir() {
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, func(a, b command) int { return a.start.Compare(b.start) })
	return all
}

func readCommand(folder string) (c command, ours bool) {
	name := filepath.Base(folder)
	c = command{folder: folder, marks: map[string]bool{}, isApply: strings.HasPrefix(name, applyPrefix)}
	switch {
	// These three are from a tfshim that left no marks.
	case name == "1-plan" || name == "3-plan":
		c.marks[plannedMark] = true
	case name == "2-apply":
		c.isApply, c.marks[appliedMark] = true, true
	case c.isApply || strings.HasPrefix(name, planPrefix):
		_, c.owner, _ = strings.Cut(name, "-")
	default:
		return c, false
	}
	c.files, _ = filesIn(folder)
	if len(c.files) > 0 {
		stamp, _, _ := strings.Cut(filepath.Base(c.files[0]), "-")
		c.start, _ = time.Parse(fileTime, stamp)
	}
	for _, mark := range []string{startedMark, validatedMark, plannedMark, appliedMark, passedMark, endedMark} {
		c.marks[mark] = c.marks[mark] || !modified(filepath.Join(folder, mark)).IsZero()
	}
	return c, true
}

func (c command) stage() stage {
	switch {
	case len(c.files) == 0:
		return refused
	case c.isApply && (c.marks[appliedMark] || c.marks[passedMark]):
		return applying
	case c.plans():
		return planning
	case c.marks[validatedMark]:
		return validating
	case c.marks[startedMark] || len(c.files) > 1:
		return started
	}
	return refused
}

// lacksFiles reports whether a file is missing. There should be one for each plugin, and one for a `run` that ended.
func (c command) lacksFiles() bool {
	entries, _ := os.ReadDir(c.folder)
	writers := slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		return !strings.HasPrefix(entry.Name(), processMark) && entry.Name() != endedMark
	})
	return len(c.files) < len(writers)
}

// plans is false for the apply of a saved plan.
func (c command) plans() bool { return c.marks[plannedMark] || !c.isApply && c.marks[passedMark] }

// missed reports whether the command ran without the shim in front of a provider.
// That is never so under `run`, which stands in front of every provider that core starts.
func (c command) missed(address string) bool {
	return c.marks[startedMark] && !c.marks[endedMark] && modified(filepath.Join(c.folder, markOf(startedMark, address))).IsZero()
}

func (c command) ranUntil(moment time.Time) bool {
	return slices.ContainsFunc(c.files, func(name string) bool { return modified(name).After(moment) })
}

// kept returns each command that got further than all the later commands. It also keeps any apply that was still running
// when the last apply began. If the last apply was of a saved plan, it keeps the last plan before that apply too.
func kept(all []command) []command {
	var chosen []command
	var furthest command
	wantsPlan := false
	for _, c := range slices.Backward(all) {
		switch at := c.stage(); {
		case at > furthest.stage():
			furthest, wantsPlan = c, at == applying && !c.plans()
		case at == planning && wantsPlan:
			wantsPlan = false
		case at == applying && c.ranUntil(furthest.start):
		default:
			continue
		}
		chosen = append(chosen, c)
	}
	slices.Reverse(chosen)
	return chosen
}

// prune removes the commands that have ended and are no longer read. What is left over goes the next time.
func (r Recording) prune() {
	all := r.commands()
	wanted := kept(all)
	for _, c := range all {
		if !parent.IsRunning(c.owner) && !slices.ContainsFunc(wanted, func(w command) bool { return w.folder == c.folder }) {
			_ = os.RemoveAll(c.folder)
		}
	}
}
