package diagnose

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/wire"
)

// Difference is a place where two objects disagree, as deep as the two can be followed side by side.
type Difference struct {
	Path          cty.Path
	Before, After cty.Value
	// OnlyBefore and OnlyAfter are, for a list or a set, the items that the other side lacks. Moved says that both
	// sides have the same items, in another order.
	OnlyBefore, OnlyAfter []cty.Value
	Moved                 bool
	// Config is what the user wrote here or, in a mirror, in the same place of what it mirrors.
	Config cty.Value
	// WholeConfig is the resource's configuration.
	WholeConfig wire.Object
	// Past holds the earlier values at this place.
	Past Past[cty.Value]
	// From is set in a mirror: a computed attribute that repeats this configured one, as tags_all does tags, and object does manifest.
	From string
	// Document is set inside a string that holds one.
	Document Document
	// Written says that the user set this value, or may have.
	Written bool
	// Held is what the user may once have configured here, and so may have asked the server to remove.
	Held cty.Value
	// Edited names, for the result of an update, the attributes that the user's side of that update changed.
	Edited []string
	// AmongItems says that the place is inside one of several items. A rule's path would reach all of them.
	AmongItems bool
	// FromServer says that a Read or a result brought a plan's difference in, and not an edit of the configuration.
	FromServer bool
}

// Past is what a plan's differences are seen beside.
type Past[T wire.Object | cty.Value] struct {
	// Stored is the state before the plan's Read.
	Stored T
	// Planned is what the last apply was asked for.
	Planned T
}

// HeldIn returns the value that a state or a configuration has at the place. A mirror holds the server's values too,
// so for a place in a mirror the value comes from the mirrored attribute.
func (d Difference) HeldIn(object wire.Object) cty.Value {
	if d.From != "" {
		return firstAt(object, append(cty.GetAttrPath(d.From), d.Path[1:]...))
	}
	return firstAt(object, d.Path)
}
