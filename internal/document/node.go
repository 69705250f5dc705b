package document

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"
)

type kind int

const (
	scalar kind = iota
	object
	array
)

// opaqueMark starts the string that stands for a scalar which is to equal only itself.
const opaqueMark = "\x00opaque\x00"

// node is a value, and how a text wrote it. Nodes never change, and documents share them.
type node struct {
	kind   kind
	value  cty.Value
	digest [sha256.Size]byte
	// keys and children are in the order of the text.
	keys     []key
	children []*node
	// size is about the length of the text with aliases expanded, and height its depth.
	size, height int

	// token is a JSON scalar's text, and yaml the YAML node. edited says that children are no longer those of yaml.
	token  string
	yaml   *yaml.Node
	edited bool
}

type key struct {
	name string
	// typed says that some reader of YAML takes the key for a bool, a number or null.
	typed bool
	token string
	yaml  *yaml.Node
}

func newScalar(v cty.Value) *node {
	var text string
	switch {
	case v.IsNull():
		v, text = cty.NullVal(cty.DynamicPseudoType), "null"
	case v.Type() == cty.String:
		text = `"` + v.AsString()
	case v.Type() == cty.Number:
		// In binary, which is exact and quick.
		text = "0"
		if number := v.AsBigFloat(); number.Sign() != 0 {
			text = number.Text('p', 0)
		}
	default:
		text = strconv.FormatBool(v.True())
	}
	return &node{value: v, digest: sha256.Sum256([]byte(text)), size: len(text) + 2}
}

func newOpaque(text string) *node { return newScalar(cty.StringVal(opaqueMark + text)) }

// AsWritten gives a bare scalar that equals only itself, such as a date, as its text.
// Any other value, null and unknown too, stays as it is.
func AsWritten(v cty.Value) cty.Value {
	if v.IsNull() || !v.IsKnown() || v.Type() != cty.String {
		return v
	}
	return cty.StringVal(strings.TrimPrefix(v.AsString(), opaqueMark))
}

// isString is false for a scalar that equals only itself.
func (n *node) isString() bool {
	return n.value.Type() == cty.String && !strings.HasPrefix(n.value.AsString(), opaqueMark)
}

// newNumber takes JSON's syntax. cty keeps about 150 digits, and would take long to write out a large exponent.
func newNumber(text string) *node {
	digits, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	if len(digits) <= 100 && len(exponent) <= 4 {
		number, err := cty.ParseNumberVal(text)
		if err == nil {
			return newScalar(number)
		}
	}
	return newOpaque(text)
}

func newArray(children []*node) *node {
	n := &node{kind: array, children: children}
	values, hash := make([]cty.Value, len(children)), sha256.New()
	hash.Write([]byte("["))
	for i, child := range children {
		values[i] = child.value
		hash.Write(child.digest[:])
		n.size, n.height = n.size+child.size, max(n.height, child.height)
	}
	hash.Sum(n.digest[:0])
	n.value, n.size, n.height = cty.TupleVal(values), n.size+2, n.height+1
	return n
}

func newObject(keys []key, children []*node) (*node, error) {
	n := &node{kind: object, keys: keys, children: children}
	byName, values := make(map[string]*node, len(keys)), make(map[string]cty.Value, len(keys))
	for i, child := range children {
		byName[keys[i].name], values[keys[i].name] = child, child.value
		n.size, n.height = n.size+len(keys[i].name)+child.size, max(n.height, child.height)
	}
	if len(byName) < len(keys) {
		return nil, ErrDuplicateKey
	}
	hash := sha256.New()
	hash.Write([]byte("{"))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		hash.Write(append(strconv.AppendQuote(nil, name), byName[name].digest[:]...))
	}
	hash.Sum(n.digest[:0])
	n.value, n.size, n.height = cty.ObjectVal(values), n.size+2, n.height+1
	return n, nil
}

// typedKeys returns a digest of where the typed keys are, or "" if there are none.
func typedKeys(n *node) string {
	var places []string
	for i, child := range n.children {
		step, typed := strconv.Itoa(i), false
		if n.kind == object {
			step, typed = strconv.Quote(n.keys[i].name), n.keys[i].typed
		}
		if below := typedKeys(child); typed || below != "" {
			places = append(places, step+strconv.FormatBool(typed)+below)
		}
	}
	if len(places) == 0 {
		return ""
	}
	slices.Sort(places)
	digest := sha256.Sum256([]byte(strings.Join(places, ",")))
	return string(digest[:])
}

// folded returns nodes with fold applied to each string.
func folded(n *node, fold func(string) string) *node {
	children := make([]*node, len(n.children))
	for i, child := range n.children {
		children[i] = folded(child, fold)
	}
	switch {
	case n.kind == array:
		return newArray(children)
	case n.kind == object:
		n, _ = newObject(n.keys, children) // The keys are those of an object.
	case n.isString():
		return newScalar(cty.StringVal(fold(n.value.AsString())))
	}
	return n
}

// fromValue returns nodes that no text has written yet.
func fromValue(v cty.Value) *node {
	if v.IsNull() || v.Type().IsPrimitiveType() {
		return newScalar(v)
	}
	var keys []key
	var children []*node
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	for name, child := range v.Elements() {
		children = append(children, fromValue(child))
		if keyed {
			keys = append(keys, key{name: name.AsString()})
		}
	}
	if !keyed {
		return newArray(children)
	}
	n, _ := newObject(keys, children) // A value has no key twice.
	return n
}

// literal writes a scalar that came from no text, as JSON and YAML both read it.
func literal(v cty.Value) string {
	switch {
	case v.IsNull():
		return "null"
	case v.Type() == cty.Bool:
		return strconv.FormatBool(v.True())
	case v.Type() == cty.Number:
		return v.AsBigFloat().Text('f', -1)
	}
	if text, ok := strings.CutPrefix(v.AsString(), opaqueMark); ok {
		return text
	}
	return quoteJSON(v.AsString())
}
