package trace

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/escape"
	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/normalize"
)

// narrowing is the part of a trace that is read. Nil is all of it.
type narrowing struct {
	types, providers map[string]bool
}

// Masked returns the trace with every value masked, as an export has it.
func (t *Trace) Masked() *Trace {
	masked := *t
	masked.mask = true
	return &masked
}

// Only returns the trace without other types, and without the providers that have none of these. No globs leave it whole.
func (t *Trace) Only(globs []string) (*Trace, error) {
	if len(globs) == 0 {
		return t, nil
	}
	providersOf := map[string]map[string]bool{}
	err := t.Read(Visitor{Call: func(c *Call) error {
		if c.Type != "" && providersOf[c.Type] == nil {
			providersOf[c.Type] = map[string]bool{}
		}
		if c.Type != "" {
			providersOf[c.Type][c.Process.Provider] = true
		}
		return nil
	}})
	if err != nil {
		return nil, err
	}
	all, narrowed := slices.Sorted(maps.Keys(providersOf)), *t
	narrowed.only = &narrowing{types: map[string]bool{}, providers: map[string]bool{}}
	for _, glob := range globs {
		if !slices.ContainsFunc(all, normalize.Glob(glob).Matches) {
			return nil, fmt.Errorf("no type in the trace fits %q; it has: %s", glob, escape.Printable(strings.Join(all, ", ")))
		}
		for _, name := range all {
			if normalize.Glob(glob).Matches(name) {
				narrowed.only.types[name] = true
				maps.Copy(narrowed.only.providers, providersOf[name])
			}
		}
	}
	return &narrowed, nil
}

// filter keeps the commands and the calls that have no type, since they tell a plan from an apply.
func (n *narrowing) filter(v Visitor) Visitor {
	if n == nil {
		return v
	}
	kept, count := false, 0
	return Visitor{
		Process: func(p *Process) error {
			kept = p.Command != "" || n.providers[p.Provider]
			if kept {
				count++
				p.Number = count
			}
			return visitIf(kept, v.Process, p)
		},
		schema: func(s *typeSchema) error { return visitIf(kept && n.types[s.Type], v.schema, s) },
		Call:   func(c *Call) error { return visitIf(kept && (c.Type == "" || n.types[c.Type]), v.Call, c) },
		Done:   func(p *Process) error { return visitIf(kept, v.Done, p) },
	}
}

func visitIf[T any](kept bool, visitor func(*T) error, subject *T) error {
	if !kept {
		return nil
	}
	return visit(visitor, subject)
}

// Spelling returns the trace with the names that a rules file, which may be nil, spells inside documents. That takes its key.
func (t *Trace) Spelling(file *rules.File) *Trace {
	k, err := t.key()
	if err != nil || file == nil {
		return t
	}
	var all []*rules.Rule
	for _, provider := range file.Providers {
		all = append(all, provider.Rules...)
	}
	with := *t
	with.names = mask.NamesIn(k, all)
	return &with
}

// Spells reports whether a key with this text is readable inside the trace's documents.
func (t *Trace) Spells(word string) bool {
	return slices.Contains(slices.Collect(maps.Values(t.names)), word)
}
