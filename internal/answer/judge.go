package answer

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// Known is the findings of many calls. The zero Known has none, and serves for real values.
type Known struct {
	answers map[string]*bool
	// spelledAs links each digest to another spelling of it. The links end at the digest that represents all those spellings.
	spelledAs map[spelling]mask.Token
	// besideLarge holds the documents of which another spelling may be masked as a whole. Only the findings can compare the two.
	besideLarge map[mask.Token]bool
	// unsought holds the kinds, alone or together, that some process did not look for.
	unsought map[string]bool
	// key is nil unless all the processes used the same key, and the reader has that key.
	key mask.Key
}

// textSpellings is worked out once, since every value needs it.
var textSpellings = sync.OnceValue(value.TextSpellings)

type spelling struct {
	kinds string
	value mask.Token
}

// UseKey lets Is compare a digest with a text. It must come before AddProcess. The key is nil for an export.
func (k *Known) UseKey(shared mask.Key) { k.key = shared }

// Token returns one text for a string, whether the string is masked or not. Without the key, a string that is not masked stays as it is.
func (k *Known) Token(text cty.Value) string {
	if digest, masked := mask.Digest(text); masked {
		return digest
	}
	if k.key == nil {
		return text.AsString()
	}
	return string(k.key.Token(text.AsString()))
}

// Is reports whether a value from the trace equals text, and whether the answer is sure. Null and unknown equal no text.
func (k *Known) Is(v cty.Value, text string) (is, sure bool) {
	digest, masked := mask.Digest(v)
	switch {
	case !masked:
		return v.RawEquals(cty.StringVal(text)), v.IsKnown()
	case k.key == nil:
		return false, false
	default:
		return v.Type() == cty.String && mask.Token(digest) == k.key.Token(text), true
	}
}

// AddProcess notes the name of a plugin's key, and the spellings that the plugin looked for.
// A plugin that kept its values counts too, since it has masked the sensitive ones.
func (k *Known) AddProcess(keyName string, sought [][]value.Spelling) {
	if k.key != nil && k.key.Name() != keyName {
		k.key = nil
	}
	if k.unsought == nil {
		k.unsought = map[string]bool{}
	}
	for _, kinds := range textSpellings() {
		if !among(sought, kinds) {
			k.unsought[fmt.Sprint(kinds)] = true
		}
	}
}

func among(all [][]value.Spelling, kinds []value.Spelling) bool {
	return slices.ContainsFunc(all, func(other []value.Spelling) bool { return slices.Equal(kinds, other) })
}

// Add takes in the findings of one call.
func (k *Known) Add(f Findings) {
	if k.answers == nil {
		k.answers, k.spelledAs, k.besideLarge = map[string]*bool{}, map[spelling]mask.Token{}, map[mask.Token]bool{}
	}
	maps.Copy(k.answers, f.Answers)
	for _, group := range f.Alike {
		kinds := fmt.Sprint(group.Kinds)
		for _, value := range group.Values {
			if group.Large {
				k.besideLarge[value] = true
			}
			// "" and 0 are not masked and are never looked up here, so they must represent their other spellings.
			if a, b := k.first(kinds, group.Values[0]), k.first(kinds, value); a != b {
				if !b.IsDigest() {
					a, b = b, a
				}
				k.spelledAs[spelling{kinds, b}] = a
			}
		}
	}
}

func (k *Known) first(kinds string, value mask.Token) mask.Token {
	for {
		next, ok := k.spelledAs[spelling{kinds, value}]
		if !ok {
			return value
		}
		value = next
	}
}

// Judge answers the verbs' questions from the values where a trace has them, and else from its findings.
type Judge struct {
	Known *Known
	// Doubt is told what the trace lacks, each time that an answer is a guess.
	Doubt func(lack string)
}

// simpleEquality matches a condition such as name == "x", which the key can answer with no finding.
var simpleEquality = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z_][\w.\[\]]* *== *"([^"\\$%]*)"$`) })

// Holds evaluates a condition. Where the trace cannot tell, the guess is unknown.
func (j Judge) Holds(condition *normalize.Condition, variables map[string]cty.Value) cty.Value {
	inputs := condition.Inputs(variables)
	// An input that is missing may be there under a masked key.
	if slices.ContainsFunc(inputs, cty.Value.IsNull) && holdsMaskedKeys(cty.ObjectVal(variables)) {
		j.Doubt("the keys that the condition " + condition.Text + " reads")
	}
	if !slices.ContainsFunc(inputs, mask.Masked) {
		return condition.Judge(variables)
	}
	answer, found := j.Known.answers[replayQuestion(condition, variables)]
	if equality := simpleEquality().FindStringSubmatch(condition.Text); !found && equality != nil && len(inputs) == 1 {
		if is, sure := j.Known.Is(inputs[0], cty.NormalizeString(equality[1])); sure {
			return cty.BoolVal(is)
		}
	}
	if !found {
		j.Doubt("the values that the condition " + condition.Text + " reads")
	}
	if answer == nil {
		return cty.UnknownVal(cty.Bool)
	}
	return cty.BoolVal(*answer)
}

// Canonical returns one text for all the spellings of a value. Where the trace cannot tell, the guess is that values differ.
func (j Judge) Canonical(kinds []value.Spelling, primitive cty.Value) string {
	digest, masked := mask.Digest(primitive)
	// An opened document's stand-in is a document too, so it can be compared by layout as a real one is.
	byLayout := len(kinds) == 1 && kinds[0].IsLayout() && mask.IsMaskedDocument(primitive)
	if !masked || byLayout && !j.Known.besideLarge[mask.Token(digest)] {
		return value.Canonical(kinds, primitive)
	}
	kinds = value.ForText(kinds)
	if len(kinds) > 0 && (!among(textSpellings(), kinds) || j.Known.unsought[fmt.Sprint(kinds)]) {
		j.Doubt(fmt.Sprintf("the values to compare in the spellings %v", kinds))
	}
	switch first := j.Known.first(fmt.Sprint(kinds), mask.Token(digest)); {
	case first == "":
		return value.Canonical(kinds, cty.StringVal(""))
	case first == mask.ZeroToken:
		return value.Canonical(kinds, cty.Zero)
	case slices.ContainsFunc(kinds, value.Spelling.ReadsNumbers):
		return string(first)
	default:
		return primitive.Type().FriendlyName() + string(first)
	}
}

// Fits reports whether an error's text fits a rule's message. Where the trace cannot tell, the guess is no.
func (j Judge) Fits(message normalize.Glob, text string) bool {
	if !mask.HoldsStandIn(text) {
		return message.Matches(text)
	}
	answer := j.Known.answers[question(string(message), text)]
	if answer == nil {
		j.Doubt("the text of the provider's error")
	}
	return answer != nil && *answer
}

func holdsMaskedKeys(v cty.Value) bool {
	return mask.HasMaskedKeys(v) || slices.ContainsFunc(value.Children(v), holdsMaskedKeys)
}

// Form evaluates the form of equivalent "custom". For a masked value, the guess is that it has no other spelling.
func (j Judge) Form(form *normalize.Condition, primitive cty.Value) cty.Value {
	if !mask.Masked(primitive) {
		return form.Form(primitive)
	}
	j.Doubt("the values that the form " + form.Text + " reads")
	return cty.NullVal(cty.DynamicPseudoType)
}
