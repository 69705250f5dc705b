package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfshim/tfshim/internal/escape"
	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/trace"
)

// process is a plugin's, or with a Command one of core's runs. Times are in microseconds.
type process struct {
	Number  int    `json:"number"`
	Title   string `json:"title"`
	Command bool   `json:"command"`
	Start   string `json:"start"`
	Took    int64  `json:"took"`
	Remark  string `json:"remark"`
	State   state  `json:"state"`
	Calls   []call `json:"calls"`
}

type call struct {
	ID      string   `json:"id"`
	RPC     string   `json:"rpc"`
	Type    string   `json:"type,omitempty"`
	At      int64    `json:"at"`
	Took    int64    `json:"took"`
	State   state    `json:"state,omitempty"`
	Remarks []remark `json:"remarks,omitempty"`
}

type remark struct {
	Text  string `json:"text"`
	State state  `json:"state"`
}

func (p *Page) addTimeline(t *trace.Trace, findings []explain.Finding) error {
	found := byCall(findings)
	var current *process
	return t.Read(trace.Visitor{
		Process: func(own *trace.Process) error {
			current = processOf(own)
			p.Lists.Processes = append(p.Lists.Processes, current)
			p.Start, p.HasValues = cmp.Or(p.Start, current.Start), p.HasValues || own.Values
			if !current.Command && !slices.Contains(p.Providers, current.Title) {
				p.Providers = append(p.Providers, current.Title)
			}
			return nil
		},
		Call: func(own *trace.Call) error {
			p.Repaired += min(len(own.Repairs), 1)
			c := callOf(own, found[own.ID()])
			current.Calls, current.State = append(current.Calls, c), worse(current.State, c.State)
			return nil
		},
		Done: func(own *trace.Process) error {
			current.Took = own.Took.Microseconds()
			if own.Full {
				current.Remark = "later calls were not recorded"
			} else if !own.Ended {
				current.Remark = "cut off"
			}
			// A trace has them in the order that they ended.
			slices.SortStableFunc(current.Calls, func(a, b call) int { return cmp.Compare(a.At, b.At) })
			return nil
		},
	})
}

func processOf(own *trace.Process) *process {
	p := &process{
		Number: own.Number, Title: escape.Printable(strings.TrimSpace(own.Provider + " " + own.Version)),
		Start: own.Start.UTC().Format(time.DateTime + " MST"), Calls: []call{},
	}
	if own.Command != "" {
		p.Command, p.Title, p.Remark = true, escape.Printable(own.Command), fmt.Sprintf("exit code %d", own.Exit)
	}
	if own.Exit == history.ExitFailed {
		p.State = failed
	}
	return p
}

// callOf takes the finding that is about the call, or nil.
func callOf(own *trace.Call, found *explain.Finding) call {
	c := call{ID: own.ID(), RPC: escape.Printable(string(own.RPC)), Type: escape.Printable(own.Type), At: own.At.Microseconds(), Took: own.Took.Microseconds()}
	add := func(s state, text string) {
		c.State, c.Remarks = worse(c.State, s), append(c.Remarks, remark{escape.Lines(text), s})
	}
	if found != nil {
		add(stateOf(*found), found.Error)
	}
	switch outcome, messages := own.Outcome(); {
	case own.Failed() || own.Unfinished:
		add(cmp.Or(c.State, failed), strings.Join(append([]string{outcome}, messages...), ": "))
	case outcome != trace.OK:
		add("", outcome)
	}
	for _, repair := range own.Repairs {
		add(repaired, fmt.Sprintf("%s (%s): %s", repair.Verb, repair.Rule, strings.Join(repair.Paths, ", ")))
	}
	if len(own.Upstream) > 1 {
		var made []string
		for _, upstream := range own.Upstream {
			made = append(made, string(upstream.RPC))
		}
		add("", "tfshim called "+strings.Join(made, ", "))
	}
	if own.Rehearses != 0 {
		add("", fmt.Sprintf("a rehearsal of %d.%d, which Terraform did not make", own.Process.Number, own.Rehearses))
	}
	if own.Omitted != "" {
		add("", "recorded without values: "+own.Omitted)
	}
	return c
}
