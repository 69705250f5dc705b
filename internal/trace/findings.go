package trace

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Findings are what takes real values to work out. They speak of digests, even in a trace that keeps values.
type Findings struct {
	Alike []alike `json:"alike,omitempty"`
	// Answers says whether a condition held or a message fitted, under a hash of the question. Null is unknown.
	Answers map[string]*bool `json:"answers,omitempty"`
}

// alike lists values that are spellings of one another.
type alike struct {
	Kinds  []value.Spelling `json:"kinds"`
	Values []token          `json:"values"`
}

// finder works out the findings of one call.
type finder struct {
	masker
	Findings
}

func find(m masker, names []string, asked []*rules.Rule, exchanges []wire.Messages) Findings {
	f := finder{masker: m.hiding()}
	var objects []wire.Object
	for _, exchange := range exchanges {
		objects = append(objects, slices.DeleteFunc(exchange.Objects(), wire.Object.IsNull)...)
	}
	for _, name := range names {
		f.spellings(versionsOf(objects, name))
	}
	for _, rule := range asked {
		for _, object := range objects {
			f.conditions(rule, object)
		}
		for _, verb := range rule.Verbs {
			if verb.Name == rules.OnPlanError {
				f.messages(verb.Message, exchanges)
			}
		}
	}
	return f.Findings
}

// versionsOf returns the different values that an attribute has, if there are several.
func versionsOf(objects []wire.Object, name string) []cty.Value {
	var holders []wire.Object
	for _, object := range objects {
		same := func(other wire.Object) bool { return string(other.Raw(name)) == string(object.Raw(name)) }
		if !object.Lacks(name) && !object.IsUnknown(name) && !slices.ContainsFunc(holders, same) {
			holders = append(holders, object)
		}
	}
	if len(holders) < 2 {
		return nil
	}
	var versions []cty.Value
	for _, holder := range holders {
		if value, err := holder.Get(name); err == nil {
			versions = append(versions, value)
		}
	}
	return versions
}

func (f *finder) spellings(versions []cty.Value) {
	if len(versions) == 0 {
		return
	}
	leaves := map[token]cty.Value{}
	for _, version := range versions {
		for _, leaf := range cty.DeepValues(version) {
			if leaf.IsKnown() && !leaf.IsNull() && (leaf.Type() == cty.String || leaf.Type() == cty.Number) {
				leaves[f.primitive(leaf)] = leaf
			}
		}
	}
	tokens := slices.Sorted(maps.Keys(leaves))
	for _, kinds := range value.TextSpellings() {
		groups := map[string][]token{}
		for _, t := range tokens {
			canonical := value.Canonical(kinds, leaves[t])
			groups[canonical] = append(groups[canonical], t)
		}
		for _, group := range groups {
			if len(group) > 1 {
				f.Alike = append(f.Alike, alike{kinds, group})
			}
		}
	}
}

func (f *finder) conditions(rule *rules.Rule, object wire.Object) {
	if rule.When != nil {
		if subject, err := object.Part(rule.When.Names); err == nil {
			f.judge(rule.When, subject.AsValueMap())
		}
	}
	for _, verb := range rule.Verbs {
		if verb.Where == nil {
			continue
		}
		for _, path := range verb.Paths {
			if root, err := object.Part(path.Attributes); err == nil {
				path.Edit(normalize.Site{Declared: root.Type(), Value: root}, normalize.Editor{At: func(site normalize.Site) normalize.Change {
					f.judgeItems(verb.Where, site.Value)
					return normalize.Change{}
				}})
			}
		}
	}
}

func (f *finder) judgeItems(where *rules.Condition, list cty.Value) {
	if list.IsKnown() && !list.IsNull() && list.CanIterateElements() {
		for _, item := range list.Elements() {
			f.judge(where, map[string]cty.Value{rules.Item: item})
		}
	}
}

func (f *finder) judge(condition *rules.Condition, variables map[string]cty.Value) {
	var answer *bool
	if holds := condition.Judge(variables); holds.IsKnown() {
		answer = new(holds.True())
	}
	f.answer(f.conditionQuestion(condition, variables), answer)
}

func (f *finder) messages(message rules.Glob, exchanges []wire.Messages) {
	fit := func(text string, parts ...string) {
		for i := range parts {
			parts[i], _ = f.token(parts[i]).text()
		}
		masked := parts[0]
		if len(parts) > 1 {
			masked += ": " + parts[1]
		}
		f.answer(question(string(message), masked), new(message.Matches(text)))
	}
	for _, exchange := range exchanges {
		if exchange.Err != nil {
			text := status.Convert(exchange.Err).Message()
			fit(text, text)
		}
		for _, d := range exchange.Reply.Diagnostics {
			fit(d.Summary, d.Summary)
			fit(d.Detail, d.Detail)
			fit(d.Summary+": "+d.Detail, d.Summary, d.Detail)
		}
	}
}

func (f *finder) answer(question string, answer *bool) {
	if f.Answers == nil {
		f.Answers = map[string]*bool{}
	}
	f.Answers[question] = answer
}

// conditionQuestion comes out the same for real values under the key as for their stand-ins under none.
func (m masker) conditionQuestion(condition *rules.Condition, variables map[string]cty.Value) string {
	inputs := cty.TupleVal(condition.Inputs(variables))
	return question(condition.Text, string(m.appendValue(nil, inputs.Type(), inputs, within{})))
}

func question(asked, about string) string {
	sum := sha256.Sum256([]byte(asked + "\x00" + about))
	return hex.EncodeToString(sum[:digestBytes])
}
