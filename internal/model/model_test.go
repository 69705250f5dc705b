package model

import (
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	histories   = flag.Uint64("histories", quickShare, "how many histories to play")
	firstSeed   = flag.Uint64("first", 0, "the seed of the first history")
	replay      = flag.Int64("replay", -1, "play only this seed, and print its history")
	oneProvider = flag.String("provider", "", "play only the histories whose provider's name holds this")
	showCalls   = flag.Bool("calls", false, "add the provider's calls to each printed history")
	examples    = flag.Int("examples", 1, "how many histories to print for each kind of failure")
	transcripts = flag.String("transcript", "", "write digests of each history's transcript to this file, or with -replay the transcript itself")
)

func TestMain(m *testing.M) {
	// SDKv2 logs through the standard logger. The live heap is tiny, so the default would collect all the time.
	log.SetOutput(io.Discard)
	debug.SetGCPercent(1000)
	os.Exit(m.Run())
}

// judged plays a history, and every eighth once more with its rules the other way round.
func judged(s script) result {
	r := play(s)
	if r.violation == nil && !s.bare && s.seed%8 == 0 {
		s.reversed, s.transcribed = true, false
		other := play(s)
		if other.violation != nil {
			other.transcript = r.transcript
			return other
		}
		if !slices.Equal(r.servers, other.servers) {
			r.violation = violated(orderOfRules, "after each apply the server held\n  %s\nand with the rules reversed\n  %s",
				strings.Join(r.servers, "\n  "), strings.Join(other.servers, "\n  "))
		}
	}
	return r
}

// shrunk leaves out of a history that fails or stops all that it can and still end in the same way.
func shrunk(s script) script {
	failing := judged(s)
	for progress := failing.ending() != ""; progress; {
		progress = false
		for _, name := range failing.taken {
			smaller := s
			smaller.omitted = append(slices.Clip(s.omitted), name)
			if !slices.Contains(failing.taken, name) {
				continue
			}
			if r := judged(smaller); r.ending() == failing.ending() {
				s, failing, progress = smaller, r, true
			}
		}
	}
	return s
}

func story(s script) (string, *violation) {
	s = shrunk(s)
	s.told, s.calls = true, *showCalls
	r := judged(s)
	if r.violation != nil {
		r.story = append(r.story, "=> "+string(r.violation.kind)+": "+r.violation.detail)
	}
	test := "Update"
	if s.auto {
		test = map[bool]string{true: "AutoWithNoRules", false: "AutoBesideRules"}[s.bare]
	}
	return fmt.Sprintf("go test ./internal/model -run %s -v -replay %d\n%s", test, s.seed, strings.Join(r.story, "\n")), r.violation
}

// tally sums up many histories.
type tally struct {
	failed map[offence][]uint64
	// stops has the seeds by summary, of the histories in which all items have a known key and of the others.
	stops                          map[bool]map[stop][]uint64
	played, stopped                map[bool]int
	applies, answers, refusedPlans int
	transcripts                    map[uint64]string
	byAuto                         map[string]int
}

func newTally() tally {
	return tally{
		failed: map[offence][]uint64{}, stops: map[bool]map[stop][]uint64{true: {}, false: {}}, played: map[bool]int{}, stopped: map[bool]int{},
		transcripts: map[uint64]string{}, byAuto: map[string]int{},
	}
}

func playMany(first script, count uint64) tally {
	sum := newTally()
	var (
		next    atomic.Uint64
		lock    sync.Mutex
		players sync.WaitGroup
	)
	for range runtime.GOMAXPROCS(0) {
		players.Go(func() {
			for i := next.Add(1) - 1; i < count; i = next.Add(1) - 1 {
				s := first
				s.seed += i
				if !strings.Contains(string(newSetting(&dice{seed: s.seed}).provider), *oneProvider) {
					continue
				}
				r := judged(s)
				lock.Lock()
				sum.add(s.seed, r)
				lock.Unlock()
			}
		})
	}
	players.Wait()
	return sum
}

func (t *tally) add(seed uint64, r result) {
	t.played[r.keyed]++
	t.applies += r.applies
	t.refusedPlans += r.refusedPlans
	t.answers += r.answers
	for _, repair := range r.byAuto {
		t.byAuto[repair]++
	}
	if r.transcript != nil {
		t.transcripts[seed] = r.transcript.summary()
	}
	if r.violation != nil {
		t.failed[r.violation.kind] = append(t.failed[r.violation.kind], seed)
	} else if r.stop != "" {
		t.stopped[r.keyed]++
		t.stops[r.keyed][r.stop] = append(t.stops[r.keyed][r.stop], seed)
	}
}

func firstFew(seeds []uint64) []uint64 {
	slices.Sort(seeds)
	return seeds[:min(len(seeds), 12)]
}

func mustPass(t *testing.T, s script, count uint64) tally {
	sum := playMany(s, count)
	for _, kind := range slices.Sorted(maps.Keys(sum.failed)) {
		seeds := firstFew(sum.failed[kind])
		t.Errorf("%s: %d of %d histories, such as %v", kind, len(sum.failed[kind]), count, seeds)
		for _, seed := range seeds[:min(len(seeds), *examples)] {
			s.seed = seed
			told, _ := story(s)
			t.Log(told)
		}
	}
	return sum
}

// With nothing to repair and no rules, a failure is the fault of the oracle or of the test's providers.
func TestTheOracleAcceptsWhatNeedsNoRule(t *testing.T) {
	mustPass(t, script{seed: *firstSeed, flawless: true, bare: true}, *histories/10)
}

func TestTheOracleRejectsTheProvidersWithoutTheirRules(t *testing.T) {
	sum := playMany(script{bare: true}, 40)
	for _, kind := range []offence{foreignLost, unexpected} {
		if len(sum.failed[kind]) == 0 {
			t.Errorf("no history fails with %q", kind)
		}
	}
}

func TestAnUpdateChangesOnlyWhatItsPlanShowed(t *testing.T) {
	if *replay >= 0 && *transcripts != "" {
		r := play(script{seed: uint64(*replay), told: true, transcribed: true})
		if err := os.WriteFile(*transcripts, []byte(strings.Join(slices.Concat(r.story, r.transcript.lines), "\n")), 0o600); err != nil {
			t.Error(err)
		}
		return
	}
	if *replay >= 0 {
		told, violation := story(script{seed: uint64(*replay)})
		if t.Log(told); violation != nil {
			t.Fail()
		}
		return
	}
	sum := mustPass(t, script{seed: *firstSeed, transcribed: *transcripts != ""}, *histories)
	if *transcripts != "" {
		if err := writeSummaries(*transcripts, sum.transcripts); err != nil {
			t.Error(err)
		}
	}
	t.Logf("%d histories, %d applies, %d questions of owner answered, %d saved plans refused", *histories, sum.applies, sum.answers, sum.refusedPlans)
	for _, keyed := range []bool{true, false} {
		t.Logf("stopped before a write: %d of %d histories %s", sum.stopped[keyed], sum.played[keyed], group(keyed))
		for _, summary := range slices.Sorted(maps.Keys(sum.stops[keyed])) {
			t.Logf("  %d %q, such as %v", len(sum.stops[keyed][summary]), summary, firstFew(sum.stops[keyed][summary]))
		}
		if err := sum.checkStops(keyed); err != nil {
			t.Error(err)
		}
	}
}

// checkStops keeps a shim from passing by refusing whatever is hard. The stops about owners are left out, since the
// history alone says when they are due.
func (t *tally) checkStops(keyed bool) error {
	percent := map[bool]int{true: 1, false: 15}[keyed]
	doubts := t.stopped[keyed] - len(t.stops[keyed][whoseValue]) - len(t.stops[keyed][givenToOthers])
	// A few more are let through, so that a short run does not fail by chance.
	if doubts > 3+percent*t.played[keyed]/100 {
		return fmt.Errorf("%d of %d histories %s stop at a doubt, and %d%% may", doubts, t.played[keyed], group(keyed), percent)
	}
	return nil
}

func group(keyed bool) string {
	if keyed {
		return "in which every item has a known key"
	}
	return "with a list that has no key, or an unknown in a key or a when"
}
