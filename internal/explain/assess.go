package explain

import (
	"maps"
	"slices"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// study is a history, and today's rules.
type study struct {
	*history
	blame
	file  *rules.File
	bound map[boundKey]boundRules
}

type boundRules struct {
	rules []*rules.Rule
	ok    bool
}

type boundKey struct {
	owner
	// added is the text of rules besides the file's.
	added string
}

func newStudy(t *trace.Trace, file *rules.File) (*study, error) {
	h, err := load(t, func(*step) bool { return true })
	if err != nil {
		return nil, err
	}
	return h.study(file)
}

func (h *history) study(file *rules.File) (*study, error) {
	h.findShared()
	s := &study{h, h.assignBlame(), file, map[boundKey]boundRules{}}
	return s, s.checkRules()
}

func (h *history) drafter(c *change) drafter {
	return drafter{fields: c.first().Schema, judge: trace.Judge{Known: &h.known, Doubt: func(string) {}}, quotes: true, shared: h.shared[ownerOf(c.first().Call)]}
}

func (h *history) findShared() {
	for _, c := range h.changes {
		apply := c.steps[applying]
		if apply == nil {
			continue
		}
		for _, d := range resultDifferences(apply.Schema, apply.core) {
			if _, onlyAdded := addedItems(d.after, d.before); onlyAdded && len(value.Children(d.before)) > 0 {
				o := ownerOf(apply.Call)
				if h.shared[o] == nil {
					h.shared[o] = map[string]bool{}
				}
				h.shared[o][normalize.Format(withoutItems(d.path))] = true
			}
		}
	}
}

// checkRules checks the rules for the types in the trace, as the plugin would. One with a glob may be meant for others.
func (s *study) checkRules() error {
	for _, o := range s.owners() {
		set := s.file.Select(o.provider, o.version)
		set.Rules = slices.DeleteFunc(set.Rules, func(rule *rules.Rule) bool {
			return rule.Kind != schema.Resource || string(rule.Types) != o.name || s.schemas[o][schema.Resource] == nil
		})
		if err := set.Check(oneType{o.name, s.schemas[o][schema.Resource]}); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) owners() []owner { return slices.SortedFunc(maps.Keys(h.schemas), owner.compare) }

func (o owner) compare(other owner) int {
	return slices.Compare([]string{o.provider, o.name, o.version, o.key}, []string{other.provider, other.name, other.version, other.key})
}

type oneType struct {
	name   string
	fields schema.Object
}

func (t oneType) Types(schema.Kind) []string { return []string{t.name} }

func (t oneType) Type(schema.Kind, string) (schema.Object, error) { return t.fields, nil }

// rulesFor returns today's rules for a change with an addition. The addition goes through its text, so what is proven
// is what would be written. It is not ok if that text is no rule for just this type, as with another provider's preset.
func (s *study) rulesFor(c *change, added addition) (bound []*rules.Rule, ok bool) {
	o := ownerOf(c.first().Call)
	key := boundKey{o, rulesText(o.provider, section{addition: added, name: o.name})}
	if known, seen := s.bound[key]; seen {
		return known.rules, known.ok
	}
	drafted, err := rules.Parse("draft", []byte(key.added))
	if ok = err == nil && (added.empty() || rules.Glob(o.name).IsLiteral()); ok {
		set := s.file.Select(o.provider, o.version)
		set.Rules = append(set.Rules, drafted.Select(o.provider, o.version).Rules...)
		bound = set.For(schema.Resource, o.name, c.first().Schema)
	}
	s.bound[key] = boundRules{bound, ok}
	return bound, ok
}

// assessment is what core would make of a change. With a lack, and no failure before it, there is no telling.
type assessment struct {
	replayed
	failure *failure
	// unclear are differences in the plan that may recur.
	unclear []difference
}

func (s *study) judge(c *change, taken course) (*failure, []difference) {
	r := s.drafter(c)
	if f := taken.rejection(r.fields); f != nil {
		return f, nil
	}
	if len(s.suspects[c]) > 0 {
		return s.suspected(c, stale(taken, r)), nil
	}
	return s.endless(c, taken, r)
}

// assess replays a change with today's rules and an addition. One that cannot be written counts as none.
func (s *study) assess(c *change, added addition) assessment {
	bound, ok := s.rulesFor(c, added)
	if !ok {
		return s.assess(c, addition{})
	}
	a := assessment{replayed: s.replay(c, bound)}
	a.failure, a.unclear = s.judge(c, a.course)
	switch {
	case a.lack == "":
	case a.failure != nil && a.failure.stage < a.lackAt && a.failure.Failure != endlessDiff:
		a.lack = ""
	case a.failure != nil && a.failure.Failure == endlessDiff && a.lackAt > planning:
		a.lack = ""
	default:
		a.failure, a.unclear = nil, nil
	}
	return a
}

// assessAll also spares a consumer whose producers are repaired: its plan would have had an unknown.
func (s *study) assessAll(added func(*change) addition) map[*change]assessment {
	all := make(map[*change]assessment, len(s.changes))
	for _, c := range s.changes {
		all[c] = s.assess(c, added(c))
	}
	for consumer, producers := range s.producers {
		if len(producers) > 0 && !slices.ContainsFunc(producers, func(c *change) bool { return all[c].failure != nil }) {
			all[consumer] = assessment{replayed: replayed{lack: "this resource's plan for an input that is unknown", lackAt: planning}}
		}
	}
	return all
}
