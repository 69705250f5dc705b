package mask

import (
	"bytes"
	"cmp"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfshim/tfshim/internal/panics"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// transcriber writes msgpack as the JSON of a trace. Every call of a run goes through it, so it builds no cty values:
// cty would sort each set several times over.
type transcriber struct {
	in  *msgpack.Decoder
	out []byte
	// leaves are the strings and the numbers written so far.
	leaves []Leaf
}

// Leaf is a string or a number of a call, with its digest.
type Leaf struct {
	// Position is a hash of the leaf's path. The items of a set share one.
	Position uint64
	Token    Token
	// Value is the real value.
	Value cty.Value
}

// slot is where a value is, what the schema says of it, and so how it is masked.
type slot struct {
	masker
	ty cty.Type
	// Position is a hash of the path. The items of a set share one.
	position uint64
	// attributes is the schema of the value's attributes, and items that of its items' attributes.
	attributes, items schema.Object
	// documents are the paths that the rules declare as documents. path is kept up to date only if there are any.
	documents []normalize.Path
	path      cty.Path
}

// of returns the slot of an attribute or a block.
func (p slot) of(f *schema.Field, ty cty.Type) slot {
	inner := p
	inner.ty, inner.attributes, inner.items = ty, nil, nil
	if f.Sensitive || f.WriteOnly {
		inner.masker = p.sealing()
	}
	if f.Nesting == schema.Single || f.Nesting == schema.Group {
		inner.attributes = f.Fields
	} else {
		inner.items = f.Fields
	}
	return inner
}

func (p slot) child(name string, index int) slot {
	ty := value.ChildType(p.ty, name, index)
	switch {
	case len(p.documents) == 0:
	case p.ty.IsObjectType():
		p.path = p.path.GetAttr(name)
	case p.ty.IsMapType():
		p.path = p.path.IndexString(name)
	default:
		p.path = p.path.IndexInt(index)
	}
	if p.ty.IsSetType() {
		index = 0
	}
	p = p.below(name, index)
	if f := p.attributes[name]; f != nil {
		return p.of(f, ty)
	}
	p.ty, p.attributes, p.items = ty, p.items, nil
	return p
}

// below moves only the position.
func (p slot) below(name string, index int) slot {
	const prime = 1099511628211
	p.position = (p.position+uint64(index)+1)*prime ^ uint64(crc32.ChecksumIEEE([]byte(name)))
	return p
}

func transcribe(data []byte, at slot) (json.RawMessage, []Leaf, error) {
	t := transcriber{in: msgpack.GetDecoder()}
	defer msgpack.PutDecoder(t.in)
	t.in.Reset(bytes.NewReader(data))
	if t.value(at) != nil {
		// The library's message can quote the value.
		return nil, nil, errMisfit
	}
	return t.out, t.leaves, nil
}

func (t *transcriber) value(at slot) error {
	code, err := t.in.PeekCode()
	switch {
	case err != nil || at.ty == cty.NilType:
		return errMisfit
	case code == msgpcode.Nil:
		t.out = append(t.out, "null"...)
		return t.in.DecodeNil()
	case msgpcode.IsExt(code):
		return t.unknown(at.ty)
	case at.ty == cty.DynamicPseudoType:
		return t.dynamic(at)
	case at.ty == cty.Bool:
		truth, err := t.in.DecodeBool()
		t.out = strconv.AppendBool(t.out, truth)
		return err
	case at.ty == cty.String:
		text, err := t.in.DecodeString()
		t.leaf(at, cty.StringVal(text))
		return err
	case at.ty == cty.Number:
		return t.number(at)
	case at.ty.IsObjectType() || at.ty.IsMapType():
		return t.keyed(at)
	default:
		return t.sequence(at)
	}
}

func (t *transcriber) leaf(at slot, primitive cty.Value) {
	recorded := at.primitive(primitive)
	if at.values {
		// The findings must serve an export too, which masks these values and opens their documents.
		masked, inner := at, transcriber{}
		masked.values = false
		inner.leaf(masked, primitive)
		t.out, t.leaves = appendText(t.out, string(recorded)), append(t.leaves, inner.leaves...)
		return
	}
	t.leaves = append(t.leaves, Leaf{at.position, recorded, primitive})
	mayOpen := primitive.Type() == cty.String && !at.sealed && at.masksKeys()
	if !mayOpen || !t.document(at, primitive.AsString()) {
		t.out = appendText(t.out, string(recorded))
	}
}

// small decodes the next value with cty, which panics on NaN.
func (t *transcriber) small(ty cty.Type) (v cty.Value, err error) {
	data, err := t.in.DecodeRaw()
	if err != nil {
		return cty.NilVal, err
	}
	panicked := panics.Catch(func() { v, err = ctymsgpack.Unmarshal(data, ty) })
	return v, cmp.Or(panicked, err)
}

func (t *transcriber) number(at slot) error {
	number, err := t.small(cty.Number)
	if err == nil {
		t.leaf(at, number)
	}
	return err
}

// unknown drops the refinements that hold parts of the value, such as a prefix.
func (t *transcriber) unknown(ty cty.Type) error {
	unknown, err := t.small(ty)
	mark := unknownToken
	if err == nil && unknown.Range().DefinitelyNotNull() {
		mark = notNullToken
	}
	t.out = appendText(t.out, string(mark))
	return err
}

func (t *transcriber) dynamic(at slot) error {
	parts, err := t.in.DecodeArrayLen()
	if err != nil || parts != 2 {
		return errMisfit
	}
	described, err := t.in.DecodeBytes()
	if err != nil {
		return err
	}
	if err := at.ty.UnmarshalJSON(described); err != nil {
		return err
	}
	t.out = append(append(append(t.out, `{"type":`...), described...), `,"value":`...)
	err = t.value(at)
	t.out = append(t.out, '}')
	return err
}

func (t *transcriber) keyed(at slot) error {
	count, err := t.in.DecodeMapLen()
	if err != nil || at.ty.IsObjectType() && count != len(at.ty.AttributeTypes()) {
		return errMisfit
	}
	t.out = append(t.out, '{')
	for range count {
		name, err := t.in.DecodeString()
		if err != nil {
			return err
		}
		t.out = append(appendText(t.out, name), ':')
		if err := t.value(at.child(name, 0)); err != nil {
			return err
		}
		t.out = append(t.out, ',')
	}
	t.out = append(bytes.TrimSuffix(t.out, []byte{','}), '}')
	return nil
}

func (t *transcriber) sequence(at slot) error {
	count, err := t.in.DecodeArrayLen()
	if err != nil || at.ty.IsTupleType() && count != at.ty.Length() {
		return errMisfit
	}
	start := len(t.out)
	var items [][]byte
	for i := range count {
		from := len(t.out)
		if err := t.value(at.child("", i)); err != nil {
			return err
		}
		items = append(items, t.out[from:])
	}
	if at.ty.IsSetType() {
		// The order of the values would say something about them.
		slices.SortFunc(items, bytes.Compare)
	}
	joined := bytes.Join(items, []byte{','})
	t.out = append(append(append(t.out[:start], '['), joined...), ']')
	return nil
}

func appendText(out []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }) {
		return append(append(append(out, '"'), text...), '"')
	}
	quoted, _ := json.Marshal(text) // A string always encodes.
	return append(out, quoted...)
}
