package explain

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/answer"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/state"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/normalize"
)

// study is a history, and today's rules.
type study struct {
	*history.History
	blame
	Options
	file      *rules.File
	directory *state.Directory
	bound     map[boundKey]boundRules
	// kinds holds the kind of Kubernetes object that each value from the trace stands for.
	kinds map[string]string
	types map[history.Owner]diagnose.Type
}

type boundRules struct {
	rules []*rules.Rule
	ok    bool
}

type boundKey struct {
	history.Owner
	// added is the text of rules besides the file's.
	added string
}

func newStudy(t *trace.Trace, file *rules.File, options Options) (*study, error) {
	h, err := history.Load(t.Spelling(file), func(*trace.Call) bool { return true })
	if err != nil {
		return nil, err
	}
	return studyOf(h, file, options)
}

func studyOf(h *history.History, file *rules.File, options Options) (*study, error) {
	s := &study{
		History: h, file: file, bound: map[boundKey]boundRules{}, kinds: map[string]string{},
		types: map[history.Owner]diagnose.Type{}, Options: options, directory: state.NewDirectory(options.State, h.Known.Token),
	}
	s.blame = s.assignBlame()
	return s, s.checkRules()
}

// judgeFreely is for drafting, where a wrong guess costs a draft and proves nothing.
func (s *study) judgeFreely() answer.Judge {
	return answer.Judge{Known: &s.Known, Doubt: func(string) {}}
}

// typeOf pairs items as today's rules do.
func (s *study) typeOf(c *history.Change) diagnose.Type {
	first := c.First()
	if _, seen := s.types[first.Owner()]; !seen {
		bound, _ := s.rulesFor(c, diagnose.Addition{})
		pairing := repair.Resource{Schema: first.Schema, Rules: bound, Judge: s.judgeFreely()}.Pairing()
		s.types[first.Owner()] = diagnose.Type{Fields: first.Schema, Pairing: pairing, Judge: s.judgeFreely()}
	}
	return s.types[first.Owner()]
}

func (s *study) drafter(c *history.Change) diagnose.Drafter {
	first := c.First()
	r := diagnose.Drafter{
		Type: s.typeOf(c), Quotable: func(v cty.Value) bool { return !mask.Masked(v) }, HasValues: first.Process.Values,
	}
	if attribute, kind := s.kindOf(c); kind != "" {
		r.When = attribute + ".kind == " + rules.Quote(kind)
	}
	if s.Theirs {
		r.Theirs = sync.OnceValues(func() (string, error) {
			return s.directory.Condition(first.Type, oneType{first.Type, first.Schema}, c.States()...)
		})
	}
	return r
}

func (s *study) instanceOf(c *history.Change) (state.Instance, bool) {
	return s.directory.Find(c.First().Type, c.First().Schema, c.States()...)
}

// addressOf returns one address, or none if state does not show which instance a change is about.
func (s *study) addressOf(c *history.Change) []string {
	if instance, found := s.instanceOf(c); found {
		return []string{instance.Address}
	}
	return nil
}

// checkRules checks the rules for the types in the trace, as the plugin would. It skips globs, which may be meant for other types.
func (s *study) checkRules() error {
	for _, o := range s.Owners() {
		set := s.file.Select(o.Provider, o.Version)
		set.Rules = slices.DeleteFunc(set.Rules, func(rule *rules.Rule) bool {
			return rule.Kind != schema.Resource || string(rule.Types) != o.Name || s.Schemas[o][schema.Resource] == nil
		})
		if err := set.Check(oneType{o.Name, s.Schemas[o][schema.Resource]}); err != nil {
			return err
		}
	}
	return nil
}

type oneType struct {
	name   string
	fields schema.Object
}

func (t oneType) Types(schema.Kind) []string { return []string{t.name} }

func (t oneType) Type(schema.Kind, string) (schema.Object, error) { return t.fields, nil }

// rulesFor returns today's rules for a change with an addition. The addition goes through its text, so what is proven
// is what would be written. It is not ok if that text is no rule for just this type, as with another provider's preset.
func (s *study) rulesFor(c *history.Change, added diagnose.Addition) (bound []*rules.Rule, ok bool) {
	o := c.First().Owner()
	key := boundKey{o, diagnose.RulesText(o.Provider, diagnose.Section{Addition: added, Name: o.Name})}
	if known, seen := s.bound[key]; seen {
		return known.rules, known.ok
	}
	drafted, err := rules.Parse("draft", []byte(key.added))
	ok = err == nil && (added.Empty() || normalize.Glob(o.Name).IsLiteral())
	if ok {
		set := s.file.Select(o.Provider, o.Version)
		set.Rules = append(set.Rules, drafted.Select(o.Provider, o.Version).Rules...)
		bound = set.For(schema.Resource, o.Name, c.First().Schema)
	}
	s.bound[key] = boundRules{bound, ok}
	return bound, ok
}

// assessment is what core would make of a change. If the replay lacks something and nothing failed earlier, the outcome is not known.
type assessment struct {
	replayed
	failure *diagnose.Failure
	planReading
}

func (s *study) judge(c *history.Change, taken diagnose.Course, bound []*rules.Rule) (*diagnose.Failure, planReading) {
	r := s.drafter(c)
	if f := r.Rejection(taken); f != nil {
		if f.Stage == diagnose.Applying && c.Previous != nil {
			f.SetHeld(c.OnceHeld)
		}
		return f, planReading{}
	}
	if len(s.suspects[c]) > 0 {
		return s.suspected(c, stale(taken, r)), planReading{}
	}
	return s.endless(c, taken, r, bound)
}

// assess replays a change with today's rules and an addition. It leaves out an addition that is no valid rule.
func (s *study) assess(c *history.Change, added diagnose.Addition) assessment {
	bound, ok := s.rulesFor(c, added)
	if !ok {
		return s.assess(c, diagnose.Addition{})
	}
	a := assessment{replayed: s.replay(c, bound)}
	a.failure, a.planReading = s.judge(c, a.Course, bound)
	// Assessments are kept for every change, and its messages are large.
	a.Course = diagnose.Course{}
	switch {
	case a.lack == "":
	case a.failsWith(diagnose.OwnerContradicted), // The configuration shows that, whatever upstream would answer.
		a.failure != nil && a.failure.Stage < a.lackAt:
		a.lack = ""
	default:
		a.failure, a.planReading = nil, planReading{}
	}
	return a
}

func (s *study) assessToday(c *history.Change) assessment { return s.assess(c, diagnose.Addition{}) }

// assessAll also spares a consumer whose producers are repaired: its plan would have had an unknown.
func (s *study) assessAll(assess func(*history.Change) assessment) map[*history.Change]assessment {
	all := map[*history.Change]assessment{}
	for _, c := range s.Changes {
		// Most changes are sound, and have the zero assessment.
		if a := assess(c); a.failure != nil || a.lack != "" || len(a.unclear)+len(a.real) > 0 {
			all[c] = a
		}
	}
	for consumer, producers := range s.producers {
		if len(producers) > 0 && !slices.ContainsFunc(producers, func(c *history.Change) bool { return all[c].failure != nil }) {
			all[consumer] = assessment{replayed: replayed{lack: "this resource's plan for an input that is unknown", lackAt: diagnose.Planning}}
		}
	}
	return all
}
