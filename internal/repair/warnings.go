package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

const namesInWarning = 10

func warning(summary, detail string) wire.Diagnostic {
	return wire.Diagnostic{Severity: wire.Warning, Summary: summary, Detail: detail}
}

func (c *call) alteredWarning(a attempt, made Repairs) wire.Diagnostic {
	var lines []string
	if a.recovered {
		lines = append(lines, "The provider failed to plan this resource, so the plan is your configuration.")
	}
	paths := map[*rules.Verb][]cty.Path{}
	for _, repair := range made {
		paths[repair.Verb] = append(paths[repair.Verb], repair.Paths...)
	}
	for _, rule := range c.matched {
		before := len(lines)
		for _, verb := range rule.Verbs {
			if len(paths[verb]) > 0 {
				lines = append(lines, fmt.Sprintf("%s (%s) on %s: %s", verb.Name, verb.Origin, c.request.Type, c.some(paths[verb])))
			}
		}
		if len(lines) > before && rule.Reason != "" {
			lines = append(lines, "Reason: "+rule.Reason)
		}
	}
	return warning("tfshim altered this plan", strings.Join(lines, "\n"))
}

func (c *call) mustApplyWarnings(planned wire.Object) []wire.Diagnostic {
	resent := c.resending(planned)
	if len(resent) == 0 {
		return nil
	}
	return []wire.Diagnostic{warning("tfshim must apply this update", fmt.Sprintf(
		"ignore (%s) sends the values that others own along with this update of %s. Applied without tfshim, it may delete or overwrite them.",
		originsOf(firing(resent)), c.request.Type))}
}

// updateWarnings say what the plan of an update cannot show.
func (c *call) updateWarnings(planned wire.Object) []wire.Diagnostic {
	warnings := c.mustApplyWarnings(planned)
	if lists := c.listsWithRenames(planned); len(lists) > 0 {
		warnings = append(warnings, warning("tfshim takes a renamed item for a new one", fmt.Sprintf(
			"This update removes an item of %s and adds another. Values that others own go with the old item, and the new one gets none of them. If the two are one thing, say what identifies it with an items block.",
			c.some(lists))))
	}
	if removed := slices.DeleteFunc(c.removedUnreturned(planned), c.isMoved); len(removed) > 0 {
		warnings = append(warnings, warning("tfshim cannot check this removal", fmt.Sprintf(
			"The API never returns %s, so what you remove there may stay on the server.", c.some(removed))))
	}
	return warnings
}

// unremovedWarnings name the values under ignore that the plan removed and that a result still holds.
func (c *call) unremovedWarnings(state wire.Object) []wire.Diagnostic {
	var left []cty.Path
	c.takeForeign(state, taking{
		beside:  beside{source: c.request.Planned, prior: c.request.Prior},
		pairing: c.line(walk.Own, then(walk.Source, likely), then(walk.Prior, likely)),
		wants: func(p place) bool {
			if c.unset(p.Path, p.Source()) && !c.isBlank(p.Path, p.Prior()) && !c.isBlank(p.Path, p.Value) {
				left = append(left, p.Path)
			}
			return false
		},
	})
	if len(left) == 0 {
		return nil
	}
	return []wire.Diagnostic{warning("tfshim found that a removed value is still there", fmt.Sprintf(
		`The plan removed %s, and the server still holds it. It stays in state, so the next plan removes it again. If the server or a controller sets it, say owner = "others" in its ignore block, or put that value in your configuration.`, c.some(left)))}
}

// listsWithRenames returns the lists that both gain an item and lose one in which an ignore names something.
func (c *call) listsWithRenames(planned wire.Object) []cty.Path {
	var lists []cty.Path
	gains := map[*walk.Site]bool{}
	c.edit(c.request.Prior, edit{
		verbs: c.verbs(rules.Ignore), beside: beside{source: planned}, holders: true, copies: true, pairing: c.pairing(certain),
		atStop: func(site walk.Site, here stop) walk.Change {
			for item := site.Holder; item != nil; item = item.Holder {
				if !item.IsItem() || item.Source() != cty.NilVal {
					continue
				}
				list := item.Holder
				if _, seen := gains[list]; !seen {
					gains[list] = slices.ContainsFunc(list.Rows(), func(row *walk.Row) bool { return row.Own.Value == cty.NilVal && len(row.Rivals) == 0 })
					if gains[list] {
						lists = append(lists, list.Path)
					}
				}
			}
			return here.Below(site)
		},
	})
	return lists
}

// some names the first few paths.
func (c *call) some(paths []cty.Path) string {
	return firstOf(value.PathNames(c.showable(paths...)))
}

func firstOf(names []string) string {
	if len(names) <= namesInWarning {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:namesInWarning], ", "), len(names)-namesInWarning)
}
