package wire

import "github.com/tfshim/tfshim/internal/schema"

// Imported is one object in a reply to Import.
type Imported struct {
	Type   string
	source message
}

// DecodeImported returns the objects that an import has found.
func (p *Protocol) DecodeImported(reply []byte) []Imported {
	var found []Imported
	for m := range p.reply(Import, reply).children("imported_resources") {
		found = append(found, Imported{m.text("type_name"), m})
	}
	return found
}

// State is null if it does not decode.
func (i Imported) State(fields schema.Object) Object {
	state, _ := i.source.object("state", fields)
	return state
}
