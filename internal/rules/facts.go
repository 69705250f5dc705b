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

// factRules go by a type's name alone, so that they serve a fork too.
var factRules = sync.OnceValue(func() []*Rule {
	var rules []*Rule
	for _, facts := range Facts() {
		// A test parses them all.
		file, _ := facts.Parse()
		for _, provider := range file.Providers {
			rules = append(rules, provider.Rules...)
		}
	}
	return rules
})
