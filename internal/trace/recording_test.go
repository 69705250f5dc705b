package trace

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestARecordingHoldsTheLastApplyAndThePlansAroundIt(t *testing.T) {
	recording := Recording{Dir: t.TempDir()}
	for i, test := range []struct{ command, want string }{
		{"plan", "0"}, {"plan", "1"}, {"apply", "12"}, {"plan", "123"}, {"plan", "124"}, {"apply", "45"}, {"apply", "6"},
	} {
		must(0, RecordRun(must(recording.Start(test.command == "apply")), test.command, time.Now(), i))
		held, got := must(Open(recording.Dir)), ""
		must(0, held.Read(Visitor{Process: func(p *Process) error {
			got += strconv.Itoa(p.Exit)
			return nil
		}}))
		if got != test.want {
			t.Fatalf("after command %d it holds %s, want %s", i, got, test.want)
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
		if err := f.close(time.Now()); !errors.Is(err, errFull) {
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
