package explain

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// masked returns what a verb would need to see at a stage, and the trace has masked. The judge speaks for conditions and spellings.
func (r *replayer) masked(verb *normalize.Verb, at diagnose.Stage) string {
	step := r.change.Steps[at]
	for _, m := range append(slices.Clip(step.Made()), step.Core()) {
		for _, object := range m.Objects() {
			for _, path := range verb.Paths {
				for place, v := range cty.DeepValues(diagnose.Part(r.fields, object, path.Attributes)) {
					if lack := r.maskedAt(verb, path, place, v, at); lack != "" && path.Reaches(place) {
						return lack
					}
				}
			}
		}
	}
	return ""
}

func (r *replayer) maskedAt(verb *normalize.Verb, path normalize.Path, place cty.Path, v cty.Value, at diagnose.Stage) string {
	picksKeys := verb.HasKeys() && !slices.Contains(verb.Keys, "*")
	_, isDigest := mask.Digest(v)
	switch {
	case mask.HasMaskedKeys(v) && (picksKeys || !path.Covers(place)):
		return "the keys of a sensitive map"
	case !isDigest:
		return ""
	case !verb.Mask().IsNull() && (at == diagnose.Reading || at == diagnose.Applying):
		return "the values to compare with the mask of unreturned"
	case !r.declaresDocument(place):
		return ""
	case !mask.IsMaskedDocument(v):
		return "what is inside a document that it has masked as a whole"
	case verb.Spelling == value.Zero:
		return "the zeros and booleans inside a document"
	case picksKeys && (len(verb.KeyRegex) > 0 || slices.ContainsFunc(verb.Keys, func(key normalize.Glob) bool { return !key.IsLiteral() })),
		verb.Name != normalize.Document && slices.ContainsFunc(mask.WordsOf(verb), func(word string) bool { return !r.spells(word) }):
		return "the keys inside a document"
	default:
		return ""
	}
}

func (r *replayer) declaresDocument(place cty.Path) bool {
	return slices.ContainsFunc(r.rules, func(rule *rules.Rule) bool {
		return slices.ContainsFunc(rule.Verbs, func(verb *normalize.Verb) bool {
			return verb.Name == normalize.Document && slices.ContainsFunc(verb.Paths, func(path normalize.Path) bool { return path.Covers(place) })
		})
	})
}
