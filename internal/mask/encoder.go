package mask

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Object is an object as it is recorded. It holds the attributes that are not null, and is nil for a null object.
type Object map[string]json.RawMessage

// Type is what masking needs to know of a resource type or a data source. The zero Type serves for a call that has no objects.
type Type struct {
	fields schema.Object
	// documents are the paths that the rules declare as documents.
	documents             []normalize.Path
	secretKeys, writeOnly rewriting
	// hasSecretID says that a rule makes the id from a sensitive value, so the id is masked as that value is.
	hasSecretID bool
}

// NewType takes the type's schema, and the rules that are bound to it.
func NewType(fields schema.Object, bound []*rules.Rule) Type {
	return Type{fields, documentPaths(bound), newRewriting(fields, hasSecretKeys), newRewriting(fields, isWriteOnly), hasSecretID(fields, bound)}
}

// BlankWriteOnly leaves of each write-only value only whether it is null or unknown, so that not even its digest is recorded.
func (t Type) BlankWriteOnly(objects ...*wire.Object) error {
	for _, object := range objects {
		blanked, err := t.writeOnly.apply(*object, blank)
		if err != nil {
			return err
		}
		*object = blanked
	}
	return nil
}

// Options say how much an Encoder masks. With the zero Options it masks every value.
type Options struct {
	// KeepValues keeps what the schema does not call sensitive or write-only.
	KeepValues bool
	// Frugal masks a document larger than MaxGlanced as a whole, unless a rule declares it.
	Frugal bool
	// Format1 masks as the first format of traces did: every key stays readable, and a document has one digest.
	Format1 bool
}

// Encoder masks the exchanges of one call, in one goroutine. After a failure it goes on, and Err returns the first.
type Encoder struct {
	masker
	Type
	// secrets are values that must not show in a message that is kept.
	secrets []string
	// done holds each attribute under its name and bytes. Most are the same in all the objects of a call.
	done     map[[2]string]json.RawMessage
	versions map[string][][]Leaf
	err      error
}

// NewEncoder returns the Encoder for one call.
func NewEncoder(k Key, t Type, options Options) *Encoder {
	m := newMasker(k)
	m.values, m.frugal, m.format1 = options.KeepValues, options.Frugal, options.Format1
	return &Encoder{masker: m, Type: t, done: map[[2]string]json.RawMessage{}, versions: map[string][][]Leaf{}}
}

// Err returns the first failure.
func (c *Encoder) Err() error { return c.err }

// Withhold has Message mask any message that quotes one of the texts, or a sensitive or write-only value of one of the objects.
func (c *Encoder) Withhold(texts []string, objects []wire.Object) {
	c.secrets = append(c.secrets, texts...)
	for _, object := range objects {
		if v, err := object.Value(); err == nil {
			c.secrets = appendSecrets(c.secrets, c.fields, v)
		}
	}
}

// Object masks an object of the type. It returns nil once the Encoder has failed.
func (c *Encoder) Object(object wire.Object) Object {
	if object.IsNull() {
		return nil
	}
	if c.masksKeys() {
		masked, err := c.secretKeys.apply(object, c.maskKeys)
		object, c.err = masked, cmp.Or(c.err, err)
	}
	encoded := Object{}
	for name := range c.fields {
		if object.Lacks(name) {
			continue
		}
		same := [2]string{name, string(object.Raw(name))}
		if c.done[same] == nil {
			c.done[same] = c.attribute(object, name)
		}
		encoded[name] = c.done[same]
	}
	if c.err != nil {
		return nil
	}
	return encoded
}

func (c *Encoder) attribute(object wire.Object, name string) json.RawMessage {
	f := c.fields[name]
	if f.Type != cty.DynamicPseudoType && f.Type.HasDynamicTypes() {
		// The items of a collection may differ in type here, and then could not be read back.
		_, err := object.Get(name)
		c.err = cmp.Or(c.err, err)
	}
	at := slot{masker: c.masker, documents: c.documents, path: cty.GetAttrPath(name)}
	if c.hasSecretID && name == normalize.IDAttribute {
		at.masker = at.sealing()
	}
	encoded, leaves, err := transcribe(object.Raw(name), at.of(f, f.Type))
	if err != nil {
		c.err = cmp.Or(c.err, fmt.Errorf("the value of %s does not fit the provider's schema", name))
	}
	if !object.IsUnknown(name) {
		c.versions[name] = append(c.versions[name], leaves)
	}
	return encoded
}

// Path masks the keys in a path that Object masks in a value.
func (c *Encoder) Path(steps cty.Path) cty.Path {
	if !c.masksKeys() {
		return steps
	}
	return c.maskPath(c.fields, steps)
}

// Summary is Message for the summary of a diagnostic. It keeps the shim's own fixed words about an owner,
// so that a reader does not take that error for the provider's.
func (c *Encoder) Summary(text string) Token {
	if text == repair.OwnerUnknown || text == repair.OwnerContradicted {
		return Token("=" + text)
	}
	return c.Message(text)
}

// Message masks the text of an error or a warning as a whole.
func (c *Encoder) Message(text string) Token {
	switch {
	case text == string(contract.InvalidResult) || repair.SaysNoResult(text):
		// These are the Framework's fixed words, and read_back and read_again go by them.
		return Token("=" + text)
	case slices.ContainsFunc(c.secrets, func(secret string) bool { return secret != "" && strings.Contains(text, secret) }):
		return c.sealing().token(text)
	default:
		return c.token(text)
	}
}
