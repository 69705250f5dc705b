package walk

import "github.com/zclconf/go-cty/cty"

// Words returns every key that the pattern spells: each name, and each run of names joined by dots.
func (p Pattern) Words() []string {
	var words []string
	for i := range p.steps {
		joined := ""
		for _, s := range p.steps[i:] {
			if s.kind != nameStep {
				break
			}
			joined += s.name
			words, joined = append(words, joined), joined+"."
		}
	}
	return words
}

// Reaches reports whether the pattern names path, a place above it, or may name one below it.
func (p Pattern) Reaches(path cty.Path) bool {
	trail := Start(p)
	for _, next := range path {
		trail = trail.Follow(next)
	}
	return trail.GoesOn() || p.Covers(path)
}
