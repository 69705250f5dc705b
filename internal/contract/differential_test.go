package contract_test

import (
	"flag"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/lab"
)

var (
	caseCount = flag.Uint64("cases", 300, "how many generated cases to compare with each core")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first case")
)

const (
	casesPerRun = 150
	accepted    = "accepted"
)

func TestAgreesWithCore(t *testing.T) {
	l, err := lab.New()
	lab.Check(t, err)
	for _, name := range []string{"terraform", "opentofu"} {
		t.Run(name, func(t *testing.T) {
			tool, err := lab.Pinned(name)
			lab.Check(t, err)
			c := comparison{t: t, core: startCore(t, l, tool), tally: map[string]uint64{}}
			var trials []*trial
			for i := range *caseCount {
				trials = append(trials, newTrial(*firstSeed+i))
			}
			for batch := range slices.Chunk(trials, casesPerRun) {
				c.run(batch)
			}
			c.wantVariety()
		})
	}
}

// A comparison sets contract's verdicts against one core's.
type comparison struct {
	t     *testing.T
	core  *core
	tally map[string]uint64
}

func (c *comparison) run(trials []*trial) {
	planned := c.core.plan(c.t, trials)
	var valid []*trial
	for _, trial := range trials {
		o := planned[trial.typeName()]
		if verdict := c.judgePlan(trial, o); len(o.errors) > 0 || verdict.Failure != "" {
			c.compare(trial, verdict, o)
		} else {
			valid = append(valid, trial)
		}
	}
	planned = c.core.plan(c.t, valid)
	applied := c.core.apply(c.t, valid)
	for _, trial := range valid {
		action, o := c.planAction(trial, planned[trial.typeName()]), applied[trial.typeName()]
		c.compare(trial, c.judgeApply(trial, action, o), o)
	}
}

// request returns what core sent to its first call of Plan, and checks that contract would have proposed the same.
func (c *comparison) request(trial *trial, o *outcome) (prior, config cty.Value) {
	if len(o.plans) == 0 {
		c.t.Fatalf("seed %d: core did not ask for a plan: %v\n%s", trial.seed, o.errors, trial)
	}
	call := o.plans[0]
	prior, config = trial.decode(c.t, call.Prior), trial.decode(c.t, call.Config)
	ours := trial.decode(c.t, trial.encode(c.t, contract.Proposed(trial.schema, prior, config)))
	if theirs := trial.decode(c.t, call.Proposed); !ours.RawEquals(theirs) {
		c.t.Errorf("seed %d: proposed states differ\ncore:     %#v\ncontract: %#v\n%s", trial.seed, theirs, ours, trial)
	}
	return prior, config
}

func (c *comparison) judgePlan(trial *trial, o *outcome) contract.Verdict {
	if trial.delete {
		return contract.Verdict{}
	}
	prior, config := c.request(trial, o)
	if ours := contract.Prior(trial.schema, trial.state); !ours.RawEquals(prior) {
		c.t.Errorf("seed %d: prior states differ\ncore:     %#v\ncontract: %#v", trial.seed, prior, ours)
	}
	return contract.JudgePlan(trial.schema, prior, config, trial.received(c.t, trial.plan))
}

func (c *comparison) planAction(trial *trial, o *outcome) contract.Action {
	planned := trial.received(c.t, trial.plan).State
	if trial.delete {
		planned = cty.NullVal(trial.schema.Type())
	}
	action := contract.PlanAction(trial.schema, contract.Prior(trial.schema, trial.state), planned, trial.plan.RequiresReplace)
	if action != o.action {
		c.t.Errorf("seed %d: core plans %s, contract %s\n%s", trial.seed, o.action, action, trial)
	}
	c.tally["action: "+string(action)]++
	return o.action
}

func (c *comparison) judgeApply(trial *trial, action contract.Action, o *outcome) contract.Verdict {
	s, result := trial.schema, trial.received(c.t, trial.result)
	switch action {
	case contract.NoOp:
		return contract.Verdict{}
	case contract.Delete:
		return contract.JudgeApply(s, cty.NullVal(s.Type()), result)
	}
	prior, config := c.request(trial, o)
	replan := trial.received(c.t, trial.replan)
	verdict := contract.JudgeReplan(s, prior, config, trial.received(c.t, trial.plan), replan)
	if verdict.Failure != "" || contract.PlanAction(s, prior, replan.State, replan.RequiresReplace) == contract.NoOp {
		return verdict
	}
	if !o.applied {
		c.t.Errorf("seed %d: core did not apply\n%s", trial.seed, trial)
	}
	return contract.JudgeApply(s, replan.State, result)
}

func (c *comparison) compare(trial *trial, verdict contract.Verdict, o *outcome) {
	if !agree(verdict, o.errors) {
		c.t.Errorf("seed %d: verdicts differ\ncore:     %v\ncontract: %+v\n%s", trial.seed, o.errors, verdict, trial)
	}
	if verdict.Failure == "" {
		c.tally[accepted]++
		return
	}
	c.tally[string(verdict.Failure)]++
	kinds := map[contract.Kind]bool{}
	for _, violation := range verdict.Violations {
		kinds[violation.Kind] = true
	}
	for kind := range kinds {
		c.tally["kind: "+string(kind)]++
	}
}

// agree wants the same error, and each path of either side to lead to or through a path of the other. Core stops
// above a key that came or went and at a sensitive attribute; contract stops at a set.
func agree(verdict contract.Verdict, errors []diagnostic) bool {
	// The two cores title this error differently.
	if slices.ContainsFunc(verdict.Violations, func(v contract.Violation) bool { return v.Kind == contract.WriteOnlyReturned }) {
		return slices.ContainsFunc(errors, func(d diagnostic) bool { return strings.Contains(d.Detail, "write-only") })
	}
	var ours, theirs []string
	for _, violation := range verdict.Violations {
		ours = append(ours, dotted(pathText(violation.Path)))
	}
	for _, d := range errors {
		if d.Summary != string(verdict.Failure) {
			return false
		}
		theirs = append(theirs, dotted(pathInDetail.FindStringSubmatch(d.Detail + " new value: ")[1]))
	}
	return covers(ours, theirs) && covers(theirs, ours)
}

var pathInDetail = regexp.MustCompile(`(?:value for scripted_seed\d+\.it|new value for |new value: )((?:\.\w+|\["\w+"\]|\[\d+\])*)`)

// dotted spells all steps alike, with a dot after the last.
func dotted(path string) string {
	return strings.NewReplacer(`["`, ".", `"]`, "", "[", ".", "]", "").Replace(path) + "."
}

func covers(paths, others []string) bool {
	for _, path := range paths {
		if !slices.ContainsFunc(others, func(other string) bool { return strings.HasPrefix(path, other) || strings.HasPrefix(other, path) }) {
			return false
		}
	}
	return true
}

// wantVariety fails a run whose agreement would say little. A handful of cases, rerun to study one, is exempt.
func (c *comparison) wantVariety() {
	for _, name := range slices.Sorted(maps.Keys(c.tally)) {
		c.t.Logf("%6d %s", c.tally[name], name)
	}
	if *caseCount < casesPerRun {
		return
	}
	for name, percent := range map[string]uint64{
		accepted:                            30,
		string(contract.InvalidPlan):        12,
		string(contract.InconsistentPlan):   8,
		string(contract.InconsistentResult): 4,
		string(contract.InvalidResult):      2,
	} {
		if c.tally[name]*100 < percent**caseCount {
			c.t.Errorf("%q has %d of %d cases, want at least %d%%", name, c.tally[name], *caseCount, percent)
		}
	}
}
