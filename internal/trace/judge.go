package trace

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
)

// Known is the findings of many calls. The zero Known has none, and serves for real values.
type Known struct {
	answers map[string]*bool
	// spelledAs leads from a digest towards the one that stands for all its spellings.
	spelledAs map[spelling]token
	// besideLarge holds the values that have a spelling which may be masked as a whole, and so must go by the findings too.
	besideLarge map[token]bool
	// unsought holds the kinds, alone or together, that some process did not look for.
	unsought map[string]bool
	// key is the one that all the processes used, if it is at hand.
	key key
}

// textSpellings is asked for with every value.
var textSpellings = sync.OnceValue(value.TextSpellings)

type spelling struct {
	kinds string
	value token
}

// UseKeyOf comes before AddProcess. An export has no key.
func (k *Known) UseKeyOf(t *Trace) {
	if found, err := t.key(); err == nil {
		k.key = found
	}
}

// Is reports whether a value from the trace is a text, and whether that can be told. Null and unknown are no text.
func (k *Known) Is(v cty.Value, text string) (is, sure bool) {
	digest, masked := Digest(v)
	switch {
	case !masked:
		return v.RawEquals(cty.StringVal(text)), v.IsKnown()
	case k.key == nil:
		return false, false
	default:
		return v.Type() == cty.String && token(digest) == newMasker(k.key).token(text), true
	}
}

// AddProcess takes in which spellings a process looked for. One that kept its values has still masked the sensitive ones.
func (k *Known) AddProcess(p *Process) {
	sought := p.Spellings
	if p.Format == 1 {
		sought = [][]value.Spelling{{value.Case}, {value.Duration}, {value.JSON}, {value.Quantity}, {value.Whitespace}, {value.Case, value.Whitespace}}
	}
	if p.Command == "" && k.key != nil && k.key.name() != p.Key {
		k.key = nil
	}
	if k.unsought == nil {
		k.unsought = map[string]bool{}
	}
	for _, kinds := range textSpellings() {
		if p.Command == "" && !among(sought, kinds) {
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
		k.answers, k.spelledAs, k.besideLarge = map[string]*bool{}, map[spelling]token{}, map[token]bool{}
	}
	maps.Copy(k.answers, f.Answers)
	for _, group := range f.Alike {
		kinds := fmt.Sprint(group.Kinds)
		for _, value := range group.Values {
			if group.Large {
				k.besideLarge[value] = true
			}
			// "" and 0 are not masked, so they must be the ones that stand for their other spellings.
			if a, b := k.first(kinds, group.Values[0]), k.first(kinds, value); a != b {
				if !strings.HasPrefix(string(b), "#") {
					a, b = b, a
				}
				k.spelledAs[spelling{kinds, b}] = a
			}
		}
	}
}

func (k *Known) first(kinds string, value token) token {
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

// simpleEquality is a condition that the key can answer.
var simpleEquality = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z_][\w.\[\]]* *== *"([^"\\$%]*)"$`) })

// Holds guesses that a condition is unknown.
func (j Judge) Holds(condition *rules.Condition, variables map[string]cty.Value) cty.Value {
	inputs := condition.Inputs(variables)
	// An input that is missing may be there under a masked key.
	if slices.ContainsFunc(inputs, cty.Value.IsNull) && holdsMaskedKeys(cty.ObjectVal(variables)) {
		j.Doubt("the keys that the condition " + condition.Text + " reads")
	}
	if !slices.ContainsFunc(inputs, Masked) {
		return condition.Judge(variables)
	}
	answer, found := j.Known.answers[masker{}.conditionQuestion(condition, variables)]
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

// Canonical guesses that values differ.
func (j Judge) Canonical(kinds []value.Spelling, primitive cty.Value) string {
	digest, masked := Digest(primitive)
	// A document's stand-in has the layout of its own.
	byLayout := len(kinds) == 1 && kinds[0].IsLayout() && IsMaskedDocument(primitive)
	if !masked || byLayout && !j.Known.besideLarge[token(digest)] {
		return value.Canonical(kinds, primitive)
	}
	kinds = value.ForText(kinds)
	if len(kinds) > 0 && (!among(textSpellings(), kinds) || j.Known.unsought[fmt.Sprint(kinds)]) {
		j.Doubt(fmt.Sprintf("the values to compare in the spellings %v", kinds))
	}
	switch first := j.Known.first(fmt.Sprint(kinds), token(digest)); {
	case first == "":
		return value.Canonical(kinds, cty.StringVal(""))
	case first == zeroToken:
		return value.Canonical(kinds, cty.Zero)
	case slices.ContainsFunc(kinds, value.Spelling.ReadsNumbers):
		return string(first)
	default:
		return primitive.Type().FriendlyName() + string(first)
	}
}

// Fits guesses that the message does not fit.
func (j Judge) Fits(message rules.Glob, text string) bool {
	if !strings.Contains(text, standInMark) {
		return message.Matches(text)
	}
	answer := j.Known.answers[question(string(message), text)]
	if answer == nil {
		j.Doubt("the text of the provider's error")
	}
	return answer != nil && *answer
}

func holdsMaskedKeys(v cty.Value) bool {
	return HasMaskedKeys(v) || slices.ContainsFunc(value.Children(v), holdsMaskedKeys)
}
