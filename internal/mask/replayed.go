package mask

import (
	"cmp"

	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/value"
)

// This file shows package answer a call's real values as a replay will see them, so that a question which is answered
// while recording can be found again from stand-ins. All that it returns is masked, even under KeepValues, but for
// Leaf.Value and the document of Declared, which must not be recorded.

// Versions returns, for each attribute, the strings and numbers of each value that Object has seen it have.
func (c *Encoder) Versions() map[string][][]Leaf { return c.versions }

// StandIn returns a text as a replay sees it.
func (c *Encoder) StandIn(text string) string { return c.sealing().standIn(text) }

// Fingerprint returns a text for the inputs of a condition. It equals FingerprintOfStandIns of the same inputs in a replay.
func (c *Encoder) Fingerprint(inputs []cty.Value) string { return c.sealing().fingerprint(inputs) }

// FingerprintOfStandIns is Fingerprint for inputs that are masked already. It masks nothing itself.
func FingerprintOfStandIns(inputs []cty.Value) string { return masker{}.fingerprint(inputs) }

func (m masker) fingerprint(inputs []cty.Value) string {
	tuple := cty.TupleVal(inputs)
	// Both steps take any value that came as msgpack.
	data, _ := ctymsgpack.Marshal(tuple, tuple.Type())
	text, _, _ := transcribe(data, slot{masker: m, ty: tuple.Type()})
	return string(text)
}

// MayHoldSecretKeys reports whether an input could be a sensitive map. A Fingerprint repeats the keys of its inputs,
// so a hash of the Fingerprint would let anyone test a guess at those keys.
func (c *Encoder) MayHoldSecretKeys(input cty.Value) bool {
	return len(c.secretKeys.attributes) > 0 && value.Filled(input) && holdsKeys(input.Type())
}

// HasDocuments reports whether the rules declare any document in the type.
func (c *Encoder) HasDocuments() bool { return len(c.documents) > 0 }

// Declared returns the document in v, if the rules declare one at the path and a replay can look inside it. Otherwise it returns nil.
func (c *Encoder) Declared(at cty.Path, v cty.Value) *document.Document {
	if !value.Filled(v) || v.Type() != cty.String {
		return nil
	}
	if !isDeclared(c.documents, at) || c.fields.InSensitive(at) {
		return nil
	}
	return openable(v.AsString())
}

// InDocument returns a part of a document with the stand-ins that a replay sees in it.
func (c *Encoder) InDocument(v cty.Value, names Names) cty.Value {
	m := c.sealing()
	if value.IsPrimitive(v) {
		standIn, _ := m.inDocument(v).Text()
		return cty.StringVal(standIn)
	}
	return value.Rebuild(v, func(child value.Child) value.Child {
		child.Key, child.Value = cmp.Or(names[m.token(child.Key)], m.standIn(child.Key)), c.InDocument(child.Value, names)
		return child
	})
}
