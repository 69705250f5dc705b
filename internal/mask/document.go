package mask

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// A string that holds a JSON or YAML object or array is masked leaf by leaf, so that rules which reach inside it replay.
// A password can parse as a YAML map, so its keys, booleans and zeros are digests too.

const (
	// maxOpened and maxOpenedLeaves keep a document's stand-in within what internal/document reads.
	maxOpened       = 512 << 10
	maxOpenedLeaves = 30_000
	// MaxGlanced is the size up to which a recording opens a document that no rule declares. Every run pays for the parsing.
	MaxGlanced = 8 << 10

	// A document's stand-in ends in the digest of the real text and then documentMark, each written in binary as 64 spaces
	// and line ends. Parsers skip that white space, yet two stand-ins are equal only if the real texts were.
	documentMark = 0x8086271828182845
	bitsInDigest = 8 * digestBytes
)

// maskedDocument is how a document is recorded.
type maskedDocument struct {
	Text   Token           `json:"text"`
	Format document.Format `json:"format"`
	Stream bool            `json:"stream,omitempty"`
	// Value has tokens for its keys and its primitives.
	Value json.RawMessage `json:"value"`
}

// openable returns the document in a text, or nil if there is none or the text is too large to be masked leaf by leaf.
func openable(text string) *document.Document {
	if len(text) > maxOpened {
		return nil
	}
	return document.Detect(text)
}

func isDeclared(documents []normalize.Path, at cty.Path) bool {
	return slices.ContainsFunc(documents, func(p normalize.Path) bool { return p.Covers(at) })
}

// inDocument returns the token of a primitive in a document. All stand-ins there are strings, so the digest covers the primitive's type too.
func (m masker) inDocument(primitive cty.Value) Token {
	if primitive.Type() == cty.String {
		return m.token(primitive.AsString())
	}
	return m.token("\x00" + primitive.Type().FriendlyName() + " " + value.Text(primitive))
}

// document writes a text leaf by leaf. It writes nothing and returns false if the text must be masked as a whole.
func (t *transcriber) document(at slot, text string) bool {
	if at.frugal && len(text) > MaxGlanced && !isDeclared(at.documents, at.path) {
		return false
	}
	opened := openable(text)
	// YAML may read the bare key on as a bool and "on" as a string, and the two would get one digest.
	if opened == nil || opened.HasTypedKeys() {
		return false
	}
	inner := transcriber{}
	inner.documentValue(at, opened.Value())
	if len(inner.leaves) > maxOpenedLeaves {
		return false
	}
	recorded, _ := json.Marshal(maskedDocument{at.token(text), opened.Format(), opened.IsStream(), inner.out}) // Its parts are JSON.
	t.out, t.leaves = append(t.out, recorded...), append(t.leaves, inner.leaves...)
	return true
}

func (t *transcriber) documentValue(at slot, v cty.Value) {
	var parts [][]byte
	part := func(prefix []byte, at slot, child cty.Value) {
		inner := transcriber{out: prefix, leaves: t.leaves}
		inner.documentValue(at, child)
		parts, t.leaves = append(parts, inner.out), inner.leaves
	}
	switch {
	case value.IsKeyed(v):
		for name, child := range value.Entries(v) {
			part(append(appendText(nil, string(at.token(name))), ':'), at.below(name, 0), child)
		}
		// The order of the keys would say something about them.
		slices.SortFunc(parts, bytes.Compare)
		t.out = append(append(append(t.out, '{'), bytes.Join(parts, []byte{','})...), '}')
	case value.IsSequence(v):
		for i, item := range value.Items(v) {
			part(nil, at.below("", i), item)
		}
		t.out = append(append(append(t.out, '['), bytes.Join(parts, []byte{','})...), ']')
	case v.IsNull():
		t.out = append(t.out, "null"...)
	default:
		masked := at.inDocument(v)
		t.out, t.leaves = appendText(t.out, string(masked)), append(t.leaves, Leaf{at.position, masked, v})
	}
}

// standInOf takes what encoding/json makes of a maskedDocument. Keys that are among the names get their text back.
func (names Names) standInOf(recorded map[string]any) (string, error) {
	digest, _ := recorded["text"].(string)
	bits, err := strconv.ParseUint(strings.TrimPrefix(digest, "#"), 16, bitsInDigest)
	tree, ok := names.standIns(recorded["value"])
	if err != nil || !ok {
		return "", errMisfit
	}
	roots, start := []any{tree}, ""
	if items, isList := tree.([]any); isList && recorded["stream"] == true {
		roots = items
	}
	if recorded["format"] == string(document.YAML) {
		// The stand-in is written as JSON. With this line before it, only a YAML parser reads it, as with the real text.
		start = "---\n"
	}
	var text strings.Builder
	for _, root := range roots {
		data, _ := json.Marshal(root) // It came from JSON.
		text.WriteString(start + string(data) + "\n")
	}
	return text.String() + asSpace(bits) + asSpace(documentMark), nil
}

func (names Names) standIns(node any) (any, bool) {
	ok := true
	inner := func(child any) any {
		standIn, valid := names.standIns(child)
		ok = ok && valid
		return standIn
	}
	switch node := node.(type) {
	case string:
		return Token(node).Text()
	case []any:
		items := make([]any, len(node))
		for i, item := range node {
			items[i] = inner(item)
		}
		return items, ok
	case map[string]any:
		entries := make(map[string]any, len(node))
		for key, child := range node {
			standIn, valid := Token(key).Text()
			entries[cmp.Or(names[Token(key)], standIn)] = inner(child)
			ok = ok && valid
		}
		return entries, ok
	default:
		return nil, node == nil
	}
}

func asSpace(bits uint64) string {
	return strings.NewReplacer("0", " ", "1", "\n").Replace(fmt.Sprintf("%064b", bits))
}

func digestOfDocument(text string) (Token, bool) {
	if len(text) < 2*bitsInDigest || text[len(text)-1] != '\n' {
		return "", false
	}
	binary := strings.NewReplacer(" ", "0", "\n", "1").Replace(text[len(text)-2*bitsInDigest:])
	digest, err := strconv.ParseUint(binary[:bitsInDigest], 2, bitsInDigest)
	mark, _ := strconv.ParseUint(binary[bitsInDigest:], 2, bitsInDigest) // What is not a mark is 0.
	return Token(fmt.Sprintf("#%016x", digest)), err == nil && mark == documentMark
}

// IsMaskedDocument reports whether a value from a trace is a document that is masked leaf by leaf. Null and unknown are not.
func IsMaskedDocument(v cty.Value) bool {
	if !value.Filled(v) || v.Type() != cty.String {
		return false
	}
	_, ok := digestOfDocument(v.AsString())
	return ok
}

func documentPaths(bound []*rules.Rule) []normalize.Path {
	var paths []normalize.Path
	for _, rule := range bound {
		for _, verb := range rule.Verbs {
			if verb.Name == normalize.Document {
				paths = append(paths, verb.Paths...)
			}
		}
	}
	return paths
}
