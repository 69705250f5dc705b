package explain

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/auto"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// Replays leave auto out, so what auto mended shows as a failure, and gets a rule like any other.
// A Read that auto mended is the exception: from another prior state, the trace would have no answer to any later call.

const mendedByAuto = "Auto mended this, so Terraform showed no error."

// wasMendedByAuto reports whether auto acted on a change, and core then accepted it.
func (s *study) wasMendedByAuto(c *history.Change) bool {
	acted := slices.ContainsFunc(c.Steps[:], func(step *history.Step) bool { return step != nil && step.Auto })
	return acted && s.drafter(c).Rejection(c.Recorded()) == nil
}

// autoWouldMend replays a change that core rejected, under auto. The recorded re-plan stands in for a rehearsal.
func (s *study) autoWouldMend(c *history.Change) bool {
	if s.drafter(c).Rejection(c.Recorded()) == nil {
		return false
	}
	o := c.First().Owner()
	key := boundKey{o, rules.AutoOrigin}
	if _, seen := s.bound[key]; !seen {
		s.bound[key] = boundRules{s.file.SelectWithAuto(o.Provider, o.Version, rules.AutoSwitches{On: true}).For(schema.Resource, o.Name, c.First().Schema), true}
	}
	r := s.replayer(c, s.bound[key].rules)
	r.through = throughAuto(c)
	replayed := r.replay()
	return (replayed.lack == "" || replayed.lack == unanswered(wire.Read)) && s.drafter(c).Rejection(replayed.Course) == nil
}

func throughAuto(c *history.Change) func(repair.Resource, context.Context, wire.Request) (repair.Outcome, error) {
	return func(resource repair.Resource, ctx context.Context, request wire.Request) (repair.Outcome, error) {
		return auto.Resource{Resource: resource, Misfits: func(wire.Request, wire.Reply) []cty.Value { return recordedReplan(c) }}.Serve(ctx, request)
	}
}

func recordedReplan(c *history.Change) []cty.Value {
	if step := c.Steps[diagnose.Replanning]; step != nil && step.Core().Accepted() {
		if planned, err := step.Core().Reply.State.Value(); err == nil {
			return []cty.Value{planned}
		}
	}
	return nil
}
