// Package savedplan notes in a plan file which rules made it, and reads that back.
// The note is inside the file, so that it goes wherever the plan is copied.
package savedplan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"github.com/tfshim/tfshim/internal/wire"
)

const noteFormat = 1

// note is what Bind adds to a plan.
type note struct {
	Format int `json:"format"`
	// Rules has the digest of each provider's rules, by address. It is empty for a provider that had none.
	Rules map[string]string `json:"rules"`
}

// container is one of the two forms of a plan file.
type container interface {
	// note returns nil where the plan has none.
	note() ([]byte, error)
	// changes returns core's encoding of the planned changes, or nil where it is encrypted.
	changes() ([]byte, error)
	// with returns the whole file with the note added.
	with(note []byte) ([]byte, error)
}

// open returns nil for a file that is no plan or cannot be read. Core reports such a file itself.
func open(path string) container {
	// Reading a pipe, as in -var-file <(...), would take its text away from core.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	if plan, ok := openZipped(text); ok {
		return plan
	}
	if plan, ok := openEncrypted(text); ok {
		return plan
	}
	return nil
}

// Bind notes the digest of each provider's rules in the plan at path. It leaves alone a plan that has a note,
// and a file that is no plan, such as the bookmark of a remote run.
func Bind(path string, digests map[string]string) error {
	plan := open(path)
	if plan == nil {
		return nil
	}
	if earlier, err := plan.note(); earlier != nil || err != nil {
		return err
	}
	text, err := json.Marshal(note{noteFormat, digests})
	if err != nil {
		return err
	}
	bound, err := plan.with(text)
	if err != nil {
		return err
	}
	// A link to the plan stays a link.
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return atomic.WriteFile(resolved, bytes.NewReader(bound))
}

// Bindings returns what the plan at path says of its rules, in its note and in the envelopes of its changes.
// A plan that was made without the shim says nothing.
func Bindings(path string) (bindings []wire.Binding, isPlan bool, err error) {
	plan := open(path)
	if plan == nil {
		return nil, false, nil
	}
	noted, noteErr := notedIn(plan)
	changes, changesErr := plan.changes()
	enveloped, envelopeErr := wire.BindingsIn(changes)
	if err := errors.Join(noteErr, changesErr, envelopeErr); err != nil {
		return nil, true, fmt.Errorf("reading %s: %w", path, err)
	}
	return append(noted, enveloped...), true, nil
}

func notedIn(plan container) ([]wire.Binding, error) {
	text, err := plan.note()
	if text == nil || err != nil {
		return nil, err
	}
	var read note
	err = json.Unmarshal(text, &read)
	switch {
	case read.Format > noteFormat:
		return nil, wire.ErrNewerEnvelope
	case err != nil || read.Format != noteFormat:
		return nil, wire.ErrDamagedEnvelope
	}
	var bindings []wire.Binding
	for _, address := range slices.Sorted(maps.Keys(read.Rules)) {
		bindings = append(bindings, wire.Binding{Provider: address, Rules: read.Rules[address]})
	}
	return bindings, nil
}
