package page

import (
	"cmp"
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/escape"
	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/history"
)

// resource is one resource's way through one plan and its apply.
type resource struct {
	Provider string           `json:"provider"`
	Type     string           `json:"type"`
	Label    string           `json:"label"`
	Action   contract.Action  `json:"action"`
	State    state            `json:"state"`
	Error    string           `json:"error"`
	Calls    []string         `json:"calls"`
	Columns  []history.Column `json:"columns"`
	Rows     []row            `json:"rows"`
}

type row struct {
	history.Row
	AtFault bool `json:"atFault,omitempty"`
}

func byCall(findings []explain.Finding) map[string]*explain.Finding {
	index := map[string]*explain.Finding{}
	for i, f := range findings {
		for _, id := range f.Calls {
			index[id] = &findings[i]
		}
	}
	return index
}

// addResources puts first those that failed, then those that the shim repaired, then those that change.
func (p *Page) addResources(changes []*history.Change, findings []explain.Finding) {
	found, states := byCall(findings), map[string]state{}
	for _, process := range p.Lists.Processes {
		for _, c := range process.Calls {
			states[c.ID] = c.State
		}
	}
	p.Lists.Resources = make([]resource, len(changes))
	for i, c := range changes {
		p.Lists.Resources[i] = resourceOf(c, found, states)
	}
	slices.SortStableFunc(p.Lists.Resources, func(a, b resource) int { return a.rank() - b.rank() })
}

func resourceOf(c *history.Change, found map[string]*explain.Finding, states map[string]state) resource {
	overview := c.Overview()
	r := resource{
		Provider: escape.Printable(overview.Provider), Type: escape.Printable(overview.Type), Label: overview.Label,
		Action: overview.Action, Calls: c.Calls(), Columns: overview.Columns, Rows: []row{},
	}
	var paths []string
	for _, id := range r.Calls {
		r.State = worse(r.State, states[id])
		if f := found[id]; f != nil {
			r.Error, paths = f.Error, f.Paths()
		}
	}
	var others []row
	for _, own := range overview.Rows {
		if own.IsAt(paths) {
			r.Rows = append(r.Rows, row{own, true})
		} else {
			others = append(others, row{Row: own})
		}
	}
	r.Rows = append(r.Rows, others...)
	return r
}

func worse(a, b state) state {
	if b == failed {
		return b
	}
	return cmp.Or(a, b)
}

func (r resource) rank() int {
	return slices.Index([]bool{r.State == failed, r.State == repaired, r.Action != contract.NoOp && r.Action != "", true}, true)
}
