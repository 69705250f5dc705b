package normalize

import "github.com/tfshim/tfshim/internal/walk"

// ReadBack fills the unknowns that upstream leaves in a result, from a Read.
const ReadBack Name = "read_back"

func readBackKind() Kind {
	return Kind{Name: ReadBack, Arguments: pathsAnd(), idleAfter: []Occasion{Create, Update}}
}

// ReadBack fills the unknowns that the verb names with what live has there, or with null. With a null live object,
// its repairs say whether a Read is worth making.
func (a Applying) ReadBack(result, live Object) Result {
	if !a.c.has(ReadBack) || !result.hasUnknown() {
		return Result{Object: result}
	}
	return a.c.edit(edit{verbs: a.c.byName[ReadBack], sight: likelyBeside(result, view{walk.Live, live}), at: fillUnknowns}).Result
}
