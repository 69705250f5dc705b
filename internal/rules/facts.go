package rules

import (
	"strings"
	"sync"
)

const factsSuffix = "/facts"

// Facts returns the built-in files that say how some providers' types behave. They need no use.
func Facts() []Preset {
	facts := builtIn("facts")
	for i := range facts {
		facts[i].Name += factsSuffix
	}
	return facts
}

func isFacts(fileName string) bool {
	return isPreset(fileName) && strings.HasSuffix(fileName, factsSuffix)
}

// factRules go by a type's name alone, so that they serve a fork too. A file of facts has the name that its types start with,
// so a plugin parses only the one that it needs.
func factRules(typeName string) []*Rule {
	provider, _, _ := strings.Cut(typeName, "_")
	if parse := factParsers()[provider+factsSuffix]; parse != nil {
		return parse()
	}
	return nil
}

var factParsers = sync.OnceValue(func() map[string]func() []*Rule {
	parsers := map[string]func() []*Rule{}
	for _, facts := range Facts() {
		parsers[facts.Name] = sync.OnceValue(func() []*Rule {
			var rules []*Rule
			// A test parses them all.
			file, _ := facts.Parse()
			for _, provider := range file.Providers {
				rules = append(rules, provider.Rules...)
			}
			return rules
		})
	}
	return parsers
})
