package history

import "cmp"

// walk is one of core's passes over the configuration, as one provider saw it.
type walk struct {
	last    *Process
	run     int
	applies bool
}

// follow returns the walk that p served, given the provider's walk before it. Nothing in the protocol tells a plan
// from a re-plan, but only a plan reads and has unknowns, only an apply applies, and a plan comes right after validation.
func (w walk) follow(p *Process) walk {
	sameCore := w.last != nil && w.last.Core == p.Core
	alias := sameCore && w.last.Configured && p.Start.Before(w.last.Start.Add(w.last.Took))
	next := walk{last: p, run: p.Number}
	switch {
	case p.Applied || p.Planned:
		next.applies = p.Applied
	case alias:
		next.applies = w.applies
	default:
		next.applies = !sameCore || w.last.Configured
	}
	if sameCore && w.last.Configured && next.applies == w.applies && (alias || next.applies) {
		next.run = w.run
	}
	return next
}

// Link puts the steps of the processes together into changes.
func (h *History) Link(processes []*Process) {
	l := newLinker(h)
	walks, roots, lastRoot := map[[2]string]walk{}, map[string]string{}, ""
	for _, p := range processes {
		if !p.Configured && !p.validated {
			continue
		}
		w := walks[[2]string{p.Provider, p.Root}].follow(p)
		walks[[2]string{p.Provider, p.Root}] = w
		if _, seen := roots[p.Root]; p.Configured && !w.applies {
			roots[p.Root] = cmp.Or(roots[p.Root], p.Root)
			lastRoot = roots[p.Root]
		} else if p.Configured && !seen {
			// A folder that applies with no plan of its own has been handed the last plan, as from one CI job to the next.
			roots[p.Root] = lastRoot
		}
		for _, s := range p.Steps {
			s.Run, s.Root = w.run, roots[p.Root]
		}
		if w.applies && p.Configured {
			h.LastApply = p.Number
			l.applyWalk(p.Steps)
		} else {
			l.planWalk(p.Steps)
		}
	}
	l.addRehearsals()
}
