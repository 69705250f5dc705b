package diagnose

import (
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/normalize"
)

// Type is a resource type, with the pairing of items that its rules give the verbs.
type Type struct {
	Fields schema.Object
	// Pairing may be nil, for the pairing that no rule has changed.
	Pairing walk.Pairing
	// Judge is nil for real values.
	Judge normalize.Judge
}

func (t Type) pairing() walk.Pairing {
	if t.Pairing == nil {
		return repair.Resource{Schema: t.Fields}.Pairing()
	}
	return t.Pairing
}
