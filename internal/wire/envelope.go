package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
)

// envelopeMagic cannot start the private data of the SDK or the Framework, which is JSON.
const envelopeMagic = "\x00tfshim envelope\x00"

// envelopeVersion is the version that is written. An envelope of version 1 holds no version number.
const envelopeVersion = 3

// ErrNewerEnvelope is for an envelope whose version this build does not know.
var ErrNewerEnvelope = errors.New("the plan was made through a newer tfshim; apply it through that one, or make the plan again")

// ErrDamagedEnvelope is for private data that starts as an envelope and is not a whole one.
var ErrDamagedEnvelope = errors.New("the plan holds a note from tfshim that is damaged; make the plan again")

// Envelope carries, from a plan to its Apply, what is needed to undo the shim's edits. It travels as the plan's private
// data, which core never puts in state. The maps hold msgpack, by top-level attribute.
type Envelope struct {
	// Private is upstream's own private data.
	Private []byte `json:"private,omitempty"`
	// Prior is what upstream planned against, where that is not core's prior state.
	Prior map[string][]byte `json:"prior,omitempty"`
	// Shown is what core was given in place of Planned, which is for upstream's Apply.
	Shown   map[string][]byte `json:"shown,omitempty"`
	Planned map[string][]byte `json:"planned,omitempty"`
	// Postponed says that upstream did not make this plan, and must make one before it applies.
	Postponed bool `json:"postponed,omitempty"`
	// Config is the configuration of a postponed plan, for the delete half of a replacement, to which core sends none.
	Config map[string][]byte `json:"config,omitempty"`
	// Exact says that upstream's plan did not have the legacy flag, so it tells a zero value from none.
	Exact bool `json:"exact,omitempty"`
	// Binding names the rules that made the plan. Envelopes before version 3 have none.
	Binding Binding `json:"binding,omitzero"`
}

type versioned struct {
	Version int `json:"version"`
}

// Seal returns the private data for a plan: upstream's own, if there is nothing to undo and no binding.
func (e Envelope) Seal() []byte {
	nothingToUndo := len(e.Prior)+len(e.Planned) == 0 && !e.Postponed && !e.Exact
	if nothingToUndo && e.Binding == (Binding{}) {
		return e.Private
	}
	// Maps of bytes always encode.
	body, _ := json.Marshal(struct {
		versioned
		Envelope
	}{versioned{envelopeVersion}, e})
	return append(binary.BigEndian.AppendUint32([]byte(envelopeMagic), crc32.ChecksumIEEE(body)), body...)
}

// OpenEnvelope reads private data. Data that is no envelope comes back as the Private of an otherwise empty Envelope.
func OpenEnvelope(private []byte) (Envelope, error) {
	sealed, ok := bytes.CutPrefix(private, []byte(envelopeMagic))
	if !ok {
		return Envelope{Private: private}, nil
	}
	head := versioned{1}
	if len(sealed) < crc32.Size || binary.BigEndian.Uint32(sealed) != crc32.ChecksumIEEE(sealed[crc32.Size:]) ||
		json.Unmarshal(sealed[crc32.Size:], &head) != nil {
		return Envelope{}, ErrDamagedEnvelope
	}
	if head.Version < 1 || head.Version > envelopeVersion {
		return Envelope{}, ErrNewerEnvelope
	}
	var envelope Envelope
	if json.Unmarshal(sealed[crc32.Size:], &envelope) != nil {
		return Envelope{}, ErrDamagedEnvelope
	}
	return envelope, nil
}
