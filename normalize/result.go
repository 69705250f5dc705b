package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Result is a repaired object, with what the verbs did to it and what the user should hear.
type Result struct {
	Object  Object
	Repairs Repairs
	Notes   []Note
}

// Repair is what one verb did.
type Repair struct {
	Verb  *Verb
	Paths []cty.Path
	// Kept are foreign values that state holds and that the plan leaves in place.
	Kept []cty.Path
}

// Repairs can hold one verb several times. Their paths can lead into secrets: see Resource.Showable.
type Repairs []Repair

// Paths returns those of all the repairs.
func (r Repairs) Paths() []cty.Path {
	var paths []cty.Path
	for _, repair := range r {
		paths = append(paths, repair.Paths...)
	}
	return paths
}

// Firing returns repairs that are about a whole reply, and so have no paths.
func Firing(verbs []*Verb) Repairs {
	made := make(Repairs, len(verbs))
	for i, verb := range verbs {
		made[i].Verb = verb
	}
	return made
}

// Note is something that the user should hear. The caller words it.
type Note struct {
	Kind NoteKind
	// At are the places that the note is about, with their verbs where the kind says so.
	At Repairs
	// Detail is as the kind says.
	Detail string
}

// NoteKind says what a note is about.
type NoteKind int

// The kinds of note. Those up to NotTaken are errors: before a write, each forbids it.
const (
	// WhichItem names a list in which a value would have to cross between items that cannot be told apart.
	WhichItem NoteKind = iota
	// WhichUnknownItem is WhichItem where an item holds an unknown.
	WhichUnknownItem
	// WhoseValue names values, with their verbs, that the user either removed or never set.
	WhoseValue
	// GivenToOthers names configured values, with the verbs that say owner = "others".
	GivenToOthers
	// Unmergeable names documents that have no room for what others put into them.
	Unmergeable
	// Unsendable names foreign values that cannot go back byte for byte.
	Unsendable
	// NoID says that the id of a rule reads a value which the resource does not set.
	NoID
	// StillStored names moved keys that an update failed to remove.
	StillStored
	// NotTaken names configured values that a result lacks, where computed hid them from core.
	NotTaken

	// Altered holds all the repairs to a plan, and AlteredFallback those to a plan that upstream did not make.
	Altered
	AlteredFallback
	// Forgiven names new spellings that the plan leaves out, since they would force a replacement.
	Forgiven
	// Unopened names a document that is past a limit. Detail says which.
	Unopened
	// Undeclared names a string that a path goes on past. Detail is the format of the document in it.
	Undeclared
	// Unplanned names configured values that upstream planned as null.
	Unplanned
	// MustResend holds the verbs that send foreign values along with the update.
	MustResend
	// Renamed names lists that lose one item with foreign values and gain another.
	Renamed
	// UncheckedRemoval names unreturned values that the update removes.
	UncheckedRemoval
	// NotRemoved names values that the plan removed and that the result still holds.
	NotRemoved
)

// IsError reports whether a note of this kind fails the call.
func (k NoteKind) IsError() bool { return k <= NotTaken }

// Stops returns the notes that are errors.
func (r Result) Stops() []Note {
	return those(r.Notes, func(note Note) bool { return note.Kind.IsError() })
}

// noteOf returns no note if there are no repairs.
func noteOf(kind NoteKind, at Repairs) []Note {
	if len(at) == 0 {
		return nil
	}
	return []Note{{Kind: kind, At: at}}
}

// noteAt returns no note if there are no paths.
func noteAt(kind NoteKind, paths []cty.Path) []Note {
	if len(paths) == 0 {
		return nil
	}
	return []Note{{Kind: kind, At: Repairs{{Paths: slices.Clone(paths)}}}}
}
