package trace

import (
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/tfshim/tfshim/internal/rules"
)

// spelled holds, under their digests, the names that rules spell inside documents. They are the one kind of key there
// that a trace gives back. All its processes share one spelled, or a document would differ from itself.
type spelled map[token]string

// conditionWord is an attribute or a quoted key. Other quoted texts are values.
var conditionWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.([A-Za-z_][\w-]*)|\["([^"\\]*)"\]`) })

// WordsOf returns the names that a verb spells.
func WordsOf(verb *rules.Verb) []string {
	var words []string
	for _, path := range verb.Paths {
		words = append(words, path.Words()...)
	}
	for _, key := range verb.Keys {
		if key.IsLiteral() {
			words = append(words, string(key))
		}
	}
	for _, part := range verb.Key {
		words = append(words, part.Names...)
	}
	if verb.Where != nil {
		for _, found := range conditionWord().FindAllStringSubmatch(verb.Where.Text, -1) {
			words = append(words, found[1]+found[2])
		}
	}
	return words
}

// add takes the names of the rules for each type that has a document.
func (names spelled) add(k key, all []*rules.Rule) {
	m, types := newMasker(k), map[rules.Glob]bool{}
	for _, rule := range all {
		types[rule.Types] = types[rule.Types] || len(documentPaths([]*rules.Rule{rule})) > 0
	}
	maps.DeleteFunc(types, func(_ rules.Glob, hasDocument bool) bool { return !hasDocument })
	for _, rule := range all {
		overlaps := func(other rules.Glob) bool {
			return other.Matches(string(rule.Types)) || rule.Types.Matches(string(other))
		}
		if !slices.ContainsFunc(slices.Collect(maps.Keys(types)), overlaps) {
			continue
		}
		for _, verb := range rule.Verbs {
			// Items are paired by their name unless a rule says otherwise.
			for _, word := range append(WordsOf(verb), "name") {
				names[m.token(word)] = word
			}
		}
	}
}

// Spelling returns the trace with the names that a rules file, which may be nil, spells inside documents. That takes its key.
func (t *Trace) Spelling(file *rules.File) *Trace {
	k, err := t.key()
	if err != nil || file == nil {
		return t
	}
	var all []*rules.Rule
	for _, provider := range file.Providers {
		all = append(all, provider.Rules...)
	}
	with := *t
	with.names = spelled{}
	with.names.add(k, all)
	return &with
}

// Spells reports whether a key with this text is readable inside the trace's documents.
func (t *Trace) Spells(word string) bool {
	return slices.Contains(slices.Collect(maps.Values(t.names)), word)
}
