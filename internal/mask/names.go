package mask

import (
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/normalize"
)

// Names holds, under their digests, the keys that rules name inside documents. No other key in a document can be read back.
// All the processes of a trace are read with the same Names, or one document would have two stand-ins.
type Names map[Token]string

// conditionWord is an attribute or a quoted key. Other quoted texts are values.
var conditionWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.([A-Za-z_][\w-]*)|\["([^"\\]*)"\]`) })

// WordsOf returns the names that a verb spells.
func WordsOf(verb *normalize.Verb) []string {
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
		words = append(words, part...)
	}
	if verb.Where != nil {
		for _, found := range conditionWord().FindAllStringSubmatch(verb.Where.Text, -1) {
			words = append(words, found[1]+found[2])
		}
	}
	return words
}

// NamesIn returns the names that the rules spell, for each type in which a rule declares a document.
func NamesIn(k Key, all []*rules.Rule) Names {
	names, m, types := Names{}, newMasker(k), map[normalize.Glob]bool{}
	for _, rule := range all {
		types[rule.Types] = types[rule.Types] || len(documentPaths([]*rules.Rule{rule})) > 0
	}
	maps.DeleteFunc(types, func(_ normalize.Glob, hasDocument bool) bool { return !hasDocument })
	for _, rule := range all {
		overlaps := func(other normalize.Glob) bool {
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
	return names
}
