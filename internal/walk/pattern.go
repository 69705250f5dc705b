package walk

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Pattern names places in a value. The zero Pattern names none.
type Pattern struct {
	text  string
	steps []step
}

type stepKind int

const (
	nameStep stepKind = iota
	indexStep
	everyStep
	deepStep
	keyStep
)

type step struct {
	kind    stepKind
	name    string
	index   int
	accepts func(key string) bool
	// heads are what a key that accepts takes must start with.
	heads []string
}

// String returns the text that the pattern was parsed from.
func (p Pattern) String() string { return p.text }

// HasWildcard reports whether the pattern holds * or **.
func (p Pattern) HasWildcard() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.kind == everyStep || s.kind == deepStep })
}

// HasAnyDepth reports whether the pattern holds **.
func (p Pattern) HasAnyDepth() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.kind == deepStep })
}

// GoesPast reports whether the pattern starts with all the steps of another, and has more.
func (p Pattern) GoesPast(other Pattern) bool {
	return len(p.steps) > len(other.steps) && slices.EqualFunc(p.steps[:len(other.steps)], other.steps, func(a, b step) bool {
		return a.kind == b.kind && a.name == b.name && a.index == b.index
	})
}

// Keys returns the pattern for the accepted keys of the maps and objects that p names.
// Each such key starts with one of heads, which may be "".
func (p Pattern) Keys(accepts func(key string) bool, heads ...string) Pattern {
	return Pattern{p.text, append(slices.Clip(p.steps), step{kind: keyStep, accepts: accepts, heads: heads})}
}

// Names reports whether path is itself a place that the pattern names.
func (p Pattern) Names(path cty.Path) bool {
	at := p.start()
	for _, next := range path {
		at = p.follow(at, next)
	}
	return p.ends(at)
}

// Covers reports whether path is at or below a place that the pattern names.
func (p Pattern) Covers(path cty.Path) bool {
	at := p.start()
	for _, next := range path {
		at = p.follow(at, next)
		if p.ends(at) {
			return true
		}
	}
	return false
}

// cursor has bit i set when the path so far can have used up exactly i steps.
// Following every reading at once keeps a pattern with several ** linear.
type cursor uint64

func (p Pattern) start() cursor { return p.skipDeep(1) }

func (p Pattern) ends(at cursor) bool { return len(p.steps) > 0 && at&(1<<len(p.steps)) != 0 }

func (p Pattern) skipDeep(at cursor) cursor {
	for i, s := range p.steps {
		if s.kind == deepStep && at&(1<<i) != 0 {
			at |= 1 << (i + 1)
		}
	}
	return at
}

func (p Pattern) follow(at cursor, next cty.PathStep) cursor {
	if key, ok := value.StepKey(next); ok {
		return p.followKey(at, key)
	}
	return p.followItem(at, value.StepIndex(next))
}

func (p Pattern) followKey(at cursor, key string) cursor {
	return p.advance(at, func(i int, s step) cursor {
		switch {
		case s.kind == nameStep:
			return p.joinNames(i, key)
		case s.kind == keyStep && s.accepts(key):
			return 1 << (i + 1)
		default:
			return 0
		}
	})
}

// joinNames returns the position after the names, from i on, that spell key when joined by dots.
func (p Pattern) joinNames(i int, key string) cursor {
	for ; i < len(p.steps) && p.steps[i].kind == nameStep; i++ {
		if key == p.steps[i].name {
			return 1 << (i + 1)
		}
		rest, ok := strings.CutPrefix(key, p.steps[i].name)
		if !ok || rest[0] != '.' {
			break
		}
		key = rest[1:]
	}
	return 0
}

func (p Pattern) followItem(at cursor, index int) cursor {
	return p.advance(at, func(i int, s step) cursor {
		switch {
		case s.kind != indexStep:
			return 1 << i
		case s.index == index:
			return 1 << (i + 1)
		default:
			return 0
		}
	})
}

// advance moves every position one level down. It handles the wildcards, and literal handles the other steps.
func (p Pattern) advance(at cursor, literal func(i int, s step) cursor) cursor {
	var next cursor
	for at &^= 1 << len(p.steps); at != 0; at &= at - 1 {
		switch i := bits.TrailingZeros64(uint64(at)); p.steps[i].kind {
		case deepStep:
			next |= 1 << i
		case everyStep:
			next |= 1 << (i + 1)
		default:
			next |= literal(i, p.steps[i])
		}
	}
	return p.skipDeep(next)
}
