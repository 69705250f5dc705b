package trace

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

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
				f.judgeInDocuments(verb.Where, path, root)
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

// judgeInDocuments asks about each item as a replay will see it, and answers from the real one.
func (f *finder) judgeInDocuments(where *rules.Condition, path rules.Path, root cty.Value) {
	if len(f.documents) == 0 {
		return
	}
	for at, text := range cty.DeepValues(root) {
		declared := slices.ContainsFunc(f.documents, func(p rules.Path) bool { return p.Covers(at) })
		if !value.Filled(text) || text.Type() != cty.String || !declared || !path.Reaches(at) || f.fields.InSensitive(at) {
			continue
		}
		opened := detect(text.AsString())
		if opened == nil {
			continue
		}
		for inner, list := range cty.DeepValues(opened.Value()) {
			if !value.IsSequence(list) || !path.Names(slices.Concat(at, inner)) && !path.Names(at[:len(at)-1]) {
				continue
			}
			for _, item := range value.Items(list) {
				f.answer(masker{}.conditionQuestion(where, map[string]cty.Value{rules.Item: f.asReplayed(item)}), holds(where, map[string]cty.Value{rules.Item: item}))
			}
		}
	}
}

// asReplayed returns a part of a document with its stand-ins.
func (f *finder) asReplayed(v cty.Value) cty.Value {
	switch {
	case value.IsContainer(v):
		name := func(key string) string { return cmp.Or(f.names[f.token(key)], f.standIn(key)) }
		return rebuilt(cty.DynamicPseudoType, v, name, func(_ cty.Type, child cty.Value) cty.Value { return f.asReplayed(child) })
	case v.IsNull():
		return v
	default:
		standIn, _ := f.inDocument(v).text()
		return cty.StringVal(standIn)
	}
}

// holds is nil for unknown.
func holds(condition *rules.Condition, variables map[string]cty.Value) *bool {
	if answer := condition.Judge(variables); answer.IsKnown() {
		return new(answer.True())
	}
	return nil
}

func (f *finder) judge(condition *rules.Condition, variables map[string]cty.Value) {
	// A question repeats the keys of its inputs, and its hash would let anyone test a guess at them.
	if f.secretKeys && slices.ContainsFunc(condition.Inputs(variables), func(input cty.Value) bool { return value.Filled(input) && holdsKeys(input.Type()) }) {
		return
	}
	f.answer(f.conditionQuestion(condition, variables), holds(condition, variables))
}

// conditionQuestion comes out the same for real values under the key as for their stand-ins under none.
func (m masker) conditionQuestion(condition *rules.Condition, variables map[string]cty.Value) string {
	inputs := cty.TupleVal(condition.Inputs(variables))
	// Both steps take any value that came as msgpack.
	data, _ := ctymsgpack.Marshal(inputs, inputs.Type())
	about, _, _ := transcribe(data, place{masker: m, ty: inputs.Type()})
	return question(condition.Text, string(about))
}
