package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// Binding says under which rules a provider made a plan.
type Binding struct {
	// Provider is the address.
	Provider string `json:"provider"`
	// Rules is the digest of its rules, and is empty if it had none.
	Rules string `json:"rules"`
}

// Check fails unless the plan was made under the rules that have this digest.
func (b Binding) Check(digest string) error {
	const harm = "Applying it could change or delete what it did not show"
	switch {
	case digest == b.Rules:
		return nil
	case digest == "":
		return fmt.Errorf("the plan was made under rules for %s, and now none apply. %s", b.Provider, harm)
	case b.Rules == "":
		return fmt.Errorf("the plan was made under no rules for %s, and now some apply. %s", b.Provider, harm)
	}
	return fmt.Errorf("the plan was made under other rules for %s than those that apply now. %s", b.Provider, harm)
}

// IsEnvelope says whether private data starts as an envelope.
func IsEnvelope(private []byte) bool { return bytes.HasPrefix(private, []byte(envelopeMagic)) }

// Bound returns a plan's private data in an envelope that has the binding. A damaged envelope stays as it is.
func Bound(private []byte, binding Binding) []byte {
	envelope, err := OpenEnvelope(private)
	if err != nil {
		return private
	}
	envelope.Binding = binding
	return envelope.Seal()
}

// BindingsIn returns the distinct bindings of the envelopes in core's encoding of a plan. That encoding is core's
// own and changes with its version, but holds private data verbatim, so envelopes are found by their start and checksum.
func BindingsIn(changes []byte) ([]Binding, error) {
	var bindings []Binding
	for _, piece := range bytes.Split(changes, []byte(envelopeMagic))[1:] {
		var body json.RawMessage
		if len(piece) < crc32.Size || json.NewDecoder(bytes.NewReader(piece[crc32.Size:])).Decode(&body) != nil {
			continue
		}
		envelope, err := OpenEnvelope(slices.Concat([]byte(envelopeMagic), piece[:crc32.Size], body))
		if errors.Is(err, ErrNewerEnvelope) {
			return nil, err
		}
		if envelope.Binding != (Binding{}) && !slices.Contains(bindings, envelope.Binding) {
			bindings = append(bindings, envelope.Binding)
		}
	}
	return bindings, nil
}
