package trace

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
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
	// secretKeys says that the type has a sensitive map.
	secretKeys bool
}

// find comes after the encoder has been through the exchanges.
func find(e *encoder, asked []*rules.Rule, exchanges []wire.Messages) Findings {
	f := finder{masker: e.hiding(), secretKeys: len(e.secretKeys.attributes) > 0}
	for _, name := range slices.Sorted(maps.Keys(e.versions)) {
		if versions := e.versions[name]; len(versions) > 1 {
			f.spellings(slices.Concat(versions...))
		}
	}
	for _, rule := range asked {
		for _, exchange := range exchanges {
			for _, object := range slices.DeleteFunc(exchange.Objects(), wire.Object.IsNull) {
				f.conditions(rule, object)
			}
		}
		for _, verb := range rule.Verbs {
			if verb.Message != "" {
				f.messages(verb.Message, exchanges)
			}
		}
	}
	return f.Findings
}

func (f *finder) spellings(primitives []cty.Value) {
	leaves := map[token]cty.Value{}
	for _, leaf := range primitives {
		leaves[f.primitive(leaf)] = leaf
	}
	if len(leaves) < 2 {
		return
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
				path.Visit(root, func(list cty.Value) { f.judgeItems(verb.Where, list) })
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
	// A question repeats the keys of its inputs, and its hash would let anyone test a guess at them.
	if f.secretKeys && slices.ContainsFunc(condition.Inputs(variables), func(input cty.Value) bool { return value.Filled(input) && holdsKeys(input.Type()) }) {
		return
	}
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
	// Both steps take any value that came as msgpack.
	data, _ := ctymsgpack.Marshal(inputs, inputs.Type())
	about, _, _ := transcribe(data, place{masker: m, ty: inputs.Type()})
	return question(condition.Text, string(about))
}

func question(asked, about string) string {
	sum := sha256.Sum256([]byte(asked + "\x00" + about))
	return hex.EncodeToString(sum[:digestBytes])
}
