package run

import (
	"github.com/tfshim/tfshim/internal/escape"
	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/report"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/settings"
)

// offerAuto names the types whose failure the flag would have mended. It says nothing where the rules turn auto off.
func (r runner) offerAuto(findings []explain.Finding, file *rules.File) {
	var types []string
	for _, f := range findings {
		flagWouldTurnItOn := !file.HasAuto(f.Provider, r.env.Auto) && file.HasAuto(f.Provider, rules.AutoSwitches{On: true})
		if f.AutoWouldMend && flagWouldTurnItOn {
			types = append(types, f.Type)
		}
	}
	if len(types) > 0 {
		r.say("`tfshim run --auto` mends such a failure of %s, with no rule", escape.Printable(report.Some(settings.SortedSet(types))))
	}
}
