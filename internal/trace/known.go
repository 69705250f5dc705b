package trace

import (
	"github.com/tfshim/tfshim/internal/answer"
	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/value"
)

// Key returns the key that the trace's values were masked with, or nil if it is not at hand, as for an export.
func (t *Trace) Key() mask.Key {
	found, err := t.key()
	if err != nil {
		return nil
	}
	return found
}

// AddTo tells known which key the process used and which spellings it looked for. A command of `run` has neither.
func (p *Process) AddTo(known *answer.Known) {
	if p.Command != "" {
		return
	}
	sought := p.Spellings
	if p.Format == 1 {
		// Format 1 did not list them.
		sought = [][]value.Spelling{{value.Case}, {value.Duration}, {value.JSON}, {value.Quantity}, {value.Whitespace}, {value.Case, value.Whitespace}}
	}
	known.AddProcess(p.Key, sought)
}
