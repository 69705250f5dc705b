package trace

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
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
	// Large says that some of them may be documents that are masked as a whole, while others are not.
	Large bool `json:"large,omitempty"`
}

// finder works out the findings of one call.
type finder struct {
	masker
	Findings
	// secretKeys says that the type has a sensitive map.
	secretKeys bool
	fields     schema.Object
	// documents are the paths that the rules call so.
	documents []rules.Path
	names     spelled
}

// find comes after the encoder has been through the exchanges.
func find(e *encoder, asked []*rules.Rule, exchanges []wire.Messages) Findings {
	f := finder{masker: e.sealing(), names: e.names, documents: e.documents, fields: e.fields, secretKeys: len(e.secretKeys.attributes) > 0}
	for _, name := range slices.Sorted(maps.Keys(e.versions)) {
		if versions := e.versions[name]; len(versions) > 1 {
			f.spellings(versions)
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

// spellings passes over the leaves that all the versions of an attribute have in one place, which are nearly all.
func (f *finder) spellings(versions [][]leaf) {
	type placed struct {
		position uint64
		token    token
	}
	// run counts the versions, from the first, that have a leaf.
	run := map[placed]int{}
	for i, version := range versions {
		for _, l := range version {
			if at := (placed{l.position, l.token}); run[at] == i {
				run[at]++
			}
		}
	}
	leaves := map[token]cty.Value{}
	for _, version := range versions {
		for _, l := range version {
			if run[placed{l.position, l.token}] < len(versions) {
				leaves[l.token] = l.value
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

func (f *finder) group(kinds []value.Spelling, leaves map[token]cty.Value) {
	groups := map[string][]token{}
	for _, t := range slices.Sorted(maps.Keys(leaves)) {
		canonical := value.Canonical(kinds, leaves[t])
		groups[canonical] = append(groups[canonical], t)
	}
	for _, group := range groups {
		if len(group) > 1 {
			large := slices.ContainsFunc(group, func(t token) bool { return len(value.Text(leaves[t])) > maxGlanced })
			f.Alike = append(f.Alike, alike{kinds, group, large})
		}
	}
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

func question(asked, about string) string {
	sum := sha256.Sum256([]byte(asked + "\x00" + about))
	return hex.EncodeToString(sum[:digestBytes])
}
