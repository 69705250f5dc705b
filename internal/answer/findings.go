// Package answer lets the verbs run on a masked trace. While a call is recorded, [Find] works out from the real values what
// the rules may later ask: which values are spellings of one another, whether a condition holds, and whether a message fits.
// In a replay, a [Judge] answers from those findings, and says when it has to guess.
package answer

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Findings are the facts about a call that only its real values can tell. They name values by digest, even in a trace that keeps values.
type Findings struct {
	Alike []alike `json:"alike,omitempty"`
	// Answers says whether a condition held or a message fitted, under a hash of the question. Null is unknown.
	Answers map[string]*bool `json:"answers,omitempty"`
}

// alike lists values that are spellings of one another.
type alike struct {
	Kinds  []value.Spelling `json:"kinds"`
	Values []mask.Token     `json:"values"`
	// Large says that one of the values is so long that a recording may mask it as a whole, while it opens the others as documents.
	Large bool `json:"large,omitempty"`
}

// finder works out the findings of one call.
type finder struct {
	Findings
	masking *mask.Encoder
	names   mask.Names
}

// Find works out the findings of a call for the asked rules. e has masked the exchanges already.
func Find(e *mask.Encoder, names mask.Names, asked []*rules.Rule, exchanges []wire.Messages) Findings {
	f := finder{masking: e, names: names}
	versions := e.Versions()
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		if len(versions[name]) > 1 {
			f.spellings(versions[name])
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

// spellings groups the leaves of one attribute that are spellings of one another. It skips a leaf that every version
// of the attribute has in the same place, as nearly all leaves are.
func (f *finder) spellings(versions [][]mask.Leaf) {
	type placed struct {
		position uint64
		token    mask.Token
	}
	// run counts the versions, from the first, that have a leaf.
	run := map[placed]int{}
	for i, version := range versions {
		for _, l := range version {
			if at := (placed{l.Position, l.Token}); run[at] == i {
				run[at]++
			}
		}
	}
	leaves := map[mask.Token]cty.Value{}
	for _, version := range versions {
		for _, l := range version {
			if run[placed{l.Position, l.Token}] < len(versions) {
				leaves[l.Token] = l.Value
			}
		}
	}
	if len(leaves) < 2 {
		return
	}
	documents := worthParsing(leaves)
	for _, kinds := range textSpellings() {
		if kinds[0].IsLayout() {
			f.group(kinds, documents)
		} else {
			f.group(kinds, leaves)
		}
	}
}

func (f *finder) group(kinds []value.Spelling, leaves map[mask.Token]cty.Value) {
	groups := map[string][]mask.Token{}
	for _, t := range slices.Sorted(maps.Keys(leaves)) {
		canonical := value.Canonical(kinds, leaves[t])
		groups[canonical] = append(groups[canonical], t)
	}
	for _, group := range groups {
		if len(group) > 1 {
			large := slices.ContainsFunc(group, func(t mask.Token) bool { return len(value.Text(leaves[t])) > mask.MaxGlanced })
			f.Alike = append(f.Alike, alike{kinds, group, large})
		}
	}
}

func (f *finder) messages(message normalize.Glob, exchanges []wire.Messages) {
	fit := func(text string, parts ...string) {
		for i := range parts {
			parts[i] = f.masking.StandIn(parts[i])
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

// questionBytes is the length of the hash under which an answer is stored.
const questionBytes = 8

func question(asked, about string) string {
	sum := sha256.Sum256([]byte(asked + "\x00" + about))
	return hex.EncodeToString(sum[:questionBytes])
}
