package trace

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tfshim/tfshim/internal/parent"
)

// recorded takes a letter for each command. The exit code of each is its place in that text.
func recorded(t *testing.T, history string) Recording {
	recording := Recording{Dir: t.TempDir()}
	for i, letter := range history {
		folder := recording.Folder(strings.ContainsRune("asdrm", letter), "ended"+strconv.Itoa(i))
		start := time.Now().Add(time.Duration(i) * time.Hour)
		must(0, RecordRun(folder, "", start, i))
		for _, mark := range map[rune][]string{
			'p': {plannedMark}, 'a': {plannedMark, appliedMark}, 's': {appliedMark}, 'd': {plannedMark}, 'v': {validatedMark}, 'r': {startedMark},
		}[letter] {
			recording.mark(folder, mark)
		}
		recording.prune()
	}
	return recording
}

func heldBy(recording Recording) (exits string, gaps []Gap) {
	must(0, must(Open(recording.Dir)).Read(Visitor{
		Process: func(p *Process) error {
			exits += strconv.Itoa(p.Exit)
			return nil
		},
		Gap: func(gap *Gap) error {
			gaps = append(gaps, *gap)
			return nil
		},
	}))
	return exits, gaps
}

func TestACommandTakesThePlaceOfOneThatGotNoFurther(t *testing.T) {
	// A plan, an apply, a saved plan's apply, a declined apply, a failed validation, a refused apply and a mistyped one.
	for history, want := range map[string]string{
		"pp": "1", "ppa": "2", "pps": "12", "pspp": "013", "psps": "23", "paa": "2", "pss": "02",
		"psr": "012", "psrm": "012", "psd": "012", "psddvv": "0135", "pvs": "02", "am": "0", "avp": "02",
	} {
		recording := recorded(t, history)
		if got, _ := heldBy(recording); got != want || len(recording.commands()) != len(want) {
			t.Errorf("after %s it holds %s in %d folders, want %s", history, got, len(recording.commands()), want)
		}
	}
}

func TestACommandThatIsRunningOrRanBesideTheLastApplyStays(t *testing.T) {
	recording := Recording{Dir: t.TempDir()}
	own, _ := parent.Identity(os.Getpid())
	for i, owner := range []string{"long", own, "last"} {
		must(0, RecordRun(recording.Folder(true, owner), "apply", time.Now().Add(time.Duration(i-3)*time.Hour), i))
		if owner != own {
			recording.mark(recording.Folder(true, owner), appliedMark)
		}
	}
	recording.prune()
	if got, _ := heldBy(recording); got != "02" || len(recording.commands()) != 3 {
		t.Errorf("it holds %s in %d folders", got, len(recording.commands()))
	}
}

func TestARecordingWithThreeFixedFoldersOpensAndGivesWay(t *testing.T) {
	recording := Recording{Dir: t.TempDir()}
	for i, name := range []string{"1-plan", "2-apply", "3-plan"} {
		must(0, RecordRun(filepath.Join(recording.Dir, name), "", time.Now(), i))
	}
	if got, gaps := heldBy(recording); got != "012" || len(gaps) > 0 {
		t.Errorf("it holds %s, with the gaps %v", got, gaps)
	}
	must(0, RecordRun(recording.Folder(false, "new"), "plan", time.Now(), 3))
	recording.mark(recording.Folder(false, "new"), plannedMark)
	if got, _ := heldBy(recording); got != "013" {
		t.Errorf("after a plan it holds %s", got)
	}
}

func TestASavedPlanFromElsewhereIsAGap(t *testing.T) {
	for history, want := range map[string]int{"s": 1, "ps": 0, "a": 0} {
		if _, gaps := heldBy(recorded(t, history)); len(gaps) != want {
			t.Errorf("after %s the gaps are %v", history, gaps)
		}
	}
}

func TestAFullRecordingStopsAndSaysSo(t *testing.T) {
	dir, size := t.TempDir(), int64(0)
	for range 2 {
		f := create(dir, Process{Start: time.Now()})
		f.limit, f.unchecked = 2*checkEvery, checkEvery
		for n := range 100 {
			f.write(line{Begin: &Call{Number: n, Type: strings.Repeat("x", checkEvery/10)}})
		}
		size += must(f.to.Stat()).Size()
		if err := f.close(); !errors.Is(err, errFull) {
			t.Fatalf("the error is %v", err)
		}
	}
	if size > 3*checkEvery {
		t.Errorf("it has %d bytes", size)
	}
	must(0, must(Open(dir)).Read(Visitor{
		Call: func(*Call) error { return errors.New("a call counts as cut off") },
		Done: func(p *Process) error {
			if !p.Full {
				t.Errorf("process %d is not marked", p.Number)
			}
			return nil
		},
	}))
}
