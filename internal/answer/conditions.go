package answer

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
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

func (f *finder) judgeItems(where *normalize.Condition, list cty.Value) {
	if list.IsKnown() && !list.IsNull() && list.CanIterateElements() {
		for _, item := range list.Elements() {
			f.judge(where, map[string]cty.Value{normalize.Item: item})
		}
	}
}

// judgeInDocuments stores the answer for each real item of a document under the question that a replay will ask about its stand-in.
func (f *finder) judgeInDocuments(where *normalize.Condition, path normalize.Path, root cty.Value) {
	if !f.masking.HasDocuments() {
		return
	}
	for at, text := range cty.DeepValues(root) {
		if !value.IsPrimitive(text) || !path.Reaches(at) {
			continue
		}
		opened := f.masking.Declared(at, text)
		if opened == nil {
			continue
		}
		for inner, list := range cty.DeepValues(opened.Value()) {
			if !value.IsSequence(list) || !path.Names(slices.Concat(at, inner)) && !path.Names(at[:len(at)-1]) {
				continue
			}
			for _, item := range value.Items(list) {
				replayed := map[string]cty.Value{normalize.Item: f.masking.InDocument(item, f.names)}
				f.answer(replayQuestion(where, replayed), holds(where, map[string]cty.Value{normalize.Item: item}))
			}
		}
	}
}

// holds returns nil where the condition is unknown.
func holds(condition *normalize.Condition, variables map[string]cty.Value) *bool {
	if answer := condition.Judge(variables); answer.IsKnown() {
		return new(answer.True())
	}
	return nil
}

func (f *finder) judge(condition *normalize.Condition, variables map[string]cty.Value) {
	if inputs := condition.Inputs(variables); !slices.ContainsFunc(inputs, f.masking.MayHoldSecretKeys) {
		f.answer(question(condition.Text, f.masking.Fingerprint(inputs)), holds(condition, variables))
	}
}

// replayQuestion is the question that judge has stored for the real values behind these stand-ins.
func replayQuestion(condition *normalize.Condition, standIns map[string]cty.Value) string {
	return question(condition.Text, mask.FingerprintOfStandIns(condition.Inputs(standIns)))
}
