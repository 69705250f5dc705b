package normalize

import (
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

// Kinds lists every kind of verb. In each stage, the kinds' passes run in this order.
func Kinds() []Kind {
	return []Kind{
		typedNullsKind(),
		readAgainKind(),
		readBackKind(),
		emptyBlocksKind(),
		documentKind(),
		equivalentKind(),
		ignoreKind(),
		unreturnedKind(),
		stableKind(),
		computedKind(),
		replaceKind(),
		itemsKind(),
		onPlanErrorKind(),
		postponeKind(),
		alignKind(),
		mirrorKind(),
		factKind(Merged),
		factKind(Atomic),
		movedKind(),
		factKind(Part),
	}
}

// allKinds saves each call from building the list several times.
var allKinds = Kinds()

// Kind holds all that there is to know about the verbs of one name.
type Kind struct {
	Name Name
	// Arguments are those of its block. A kind that has none here is read by code of its own in the rules' decoder.
	Arguments []Argument
	// Check, if not nil, returns what is wrong with a verb whatever the schema, or the zero Mistake.
	Check func(*Verb) Mistake
	// Declares marks a kind that only tells other verbs something, and so never fires.
	Declares bool
	// IsFact marks a kind that only tfshim's built-in facts use.
	IsFact bool
	// EntersDocuments marks a kind whose paths go on inside a declared document.
	EntersDocuments bool

	// misfit, if not nil, says why a verb could do nothing at a place, as the rest of a sentence about that place.
	misfit func(*Verb, end) string
	// idleAfter lists the occasions that must all pass without a repair before a verb can be called useless.
	// counts, if not nil, narrows them to the calls that put the verb to the test.
	idleAfter []Occasion
	counts    func(*Verb, Occasion, Change) bool
	passes    passes
}

// Kind returns the kind of a name, or the zero Kind.
func (n Name) Kind() Kind {
	if i := slices.IndexFunc(allKinds, func(kind Kind) bool { return kind.Name == n }); i >= 0 {
		return allKinds[i]
	}
	return Kind{}
}

// Declares is that of the name's Kind.
func (n Name) Declares() bool { return n.Kind().Declares }

// Argument describes one argument of a verb's block.
type Argument struct {
	Name     string
	Type     ArgumentType
	Required bool
	// Choices, if any, are the texts that a TextArgument may be.
	Choices []string
}

// ArgumentType says how an argument is written, and where in the Verb it goes.
type ArgumentType int

// The first three types fill in Paths, From and Where. The others fill in a Setting.
const (
	PlacesArgument ArgumentType = iota
	FromArgument
	WhereArgument
	FlagArgument
	TextArgument
	PrimitiveArgument
	PathsArgument
	DurationArgument
)

// Setting is the value of an argument. The zero Setting is an argument that was left out.
type Setting struct {
	Flag      bool
	Text      string
	Primitive cty.Value
	Paths     []Path
	Duration  time.Duration
}

// pathsAnd returns the required argument paths, and then the others.
func pathsAnd(others ...Argument) []Argument {
	return append([]Argument{{Name: "paths", Type: PlacesArgument, Required: true}}, others...)
}

// Mistake is a verb's fault, in the words of a diagnostic.
type Mistake struct {
	Summary, Detail string
	// Path, if not nil, is the entry of the verb's Paths that is at fault.
	Path *Path
}

// end is a place in a resource type that a path can name.
type end struct {
	ty cty.Type
	// field is nil for a key or an item.
	field  *schema.Field
	isItem bool
}

// stage is a point in a call at which the kinds edit an object.
type stage int

const (
	// received is first on every state and plan from upstream.
	received stage = iota
	// refilled and replied are for a Read or a result, beside the object that it should agree with. The first puts items
	// back into lists, and the second edits values.
	refilled
	replied
	// respelt gives an object the spellings of another. Every call has it, and a Plan has it several times.
	respelt
	// failedWrite is for the result of an update that failed.
	failedWrite
	// replacing is for each plan of an update as it arrives, a fallback too. Each place in its repairs forces a replacement.
	replacing
	// planned makes upstream's plan fit the configuration.
	planned
	// settled takes unknowns out of the plan to show.
	settled
	// opened puts unknowns into the plan to show, once it is clear whether that plan is a no-op.
	opened
	stages
)

type passes [stages]func(step) edited

// step is what a pass works on.
type step struct {
	*change
	// verbs are those of the pass's kind.
	verbs []*Verb
	state Object
	// earlier is for the stages refilled and replied, respelling for respelt, and attempt for the stages of a plan.
	earlier    view
	respelling respelling
	attempt    attempt
}

// run gives each kind that has verbs its turn.
func (c *change) run(at stage, s step) edited {
	done := unedited(s.state)
	s.change = c
	for _, kind := range c.kinds {
		if pass := kind.passes[at]; pass != nil {
			s.verbs, s.state = c.byName[kind.Name], done.Object
			done.add(pass(s))
		}
	}
	return done
}
