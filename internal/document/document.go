// Package document reads the JSON or YAML in a string as a value, and writes an edited value back in the same form.
package document

import (
	"errors"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Format is the label of a document block.
type Format string

// The formats.
const (
	JSON Format = "json"
	YAML Format = "yaml"
)

// Formats lists them, the stricter first.
func Formats() []Format { return []Format{JSON, YAML} }

const (
	maxBytes = 4 << 20
	maxDepth = 100
	// maxAliased is how much aliases may add, in node.size.
	maxAliased = 1 << 20

	byteOrderMark = "\ufeff"
)

// The reasons why a text is not opened. Each ends a sentence about the text, and holds nothing of it.
var (
	ErrSyntax       = errors.New("does not parse as an object or an array")
	ErrDuplicateKey = errors.New("has a key twice")
	ErrComplexKey   = errors.New("has a key that is not plain text")
	ErrTag          = errors.New("has a tag")
	ErrTooLarge     = errors.New("is larger than 4 MiB")
	ErrTooDeep      = errors.New("is nested more than 100 deep")
	ErrAliases      = errors.New("has aliases that expand to more than 1 MiB")
)

// Document is a text that holds an object or an array, or is blank.
type Document struct {
	format Format
	text   string
	root   *node
	// stream says that root lists the YAML documents of the text.
	stream bool
}

// Parse reads a text that holds an object or an array. Several YAML documents are a list. A blank text is null, so that
// a rule can put a first value into it. Any other text is ErrSyntax: a version such as 1.10 is not a number, and
// a password that starts with # is not a comment.
func Parse(format Format, text string) (*Document, error) {
	if len(text) > maxBytes {
		return nil, ErrTooLarge
	}
	d := &Document{format: format, text: text}
	plain := strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
	var err error
	switch {
	case strings.TrimSpace(plain) == "":
		d.root = newScalar(cty.NilVal)
		return d, nil
	case format == JSON:
		d.root, err = readJSON(plain)
	default:
		d.root, d.stream, err = readYAML(plain)
	}
	switch {
	case err != nil:
		return nil, err
	case d.root.kind == scalar || d.stream && slices.ContainsFunc(d.root.children, func(n *node) bool { return n.kind == scalar }):
		return nil, ErrSyntax
	case format == YAML && hasBareTag(plain):
		return nil, ErrTag
	}
	return d, nil
}

// Detect reads a text that holds an object or an array, in whichever format. It returns nil for any other.
func Detect(text string) *Document {
	if !mayBeContainer(text) {
		return nil
	}
	for _, format := range Formats() {
		if d, err := Parse(format, text); err == nil && d.IsContainer() {
			return d
		}
	}
	return nil
}

// mayBeContainer spares most strings the parsers, such as an ARN or a time, whose colons start no value.
func mayBeContainer(text string) bool {
	if !strings.ContainsAny(text, ":[{") && !strings.Contains(text, "- ") {
		return false
	}
	// These start a collection, an anchor before one, or an explicit key.
	if strings.IndexAny(strings.TrimLeft(text, byteOrderMark+" \t"), "{[-&?") == 0 {
		return true
	}
	// YAML has five line breaks.
	if strings.ContainsAny(text, "\n\r\u0085\u2028\u2029") {
		return true
	}
	return strings.Contains(text, ": ") || strings.Contains(text, ":\t") || strings.HasSuffix(text, ":")
}

// Format returns the format that the text was read in.
func (d *Document) Format() Format { return d.format }

// Text returns the text as it was given.
func (d *Document) Text() string { return d.text }

// Value holds objects, tuples, primitives and untyped nulls, and no unknown. A scalar that cty cannot hold exactly, or that
// versions of YAML read differently, such as 0755 or a bare no, is a string that equals only the same scalar.
func (d *Document) Value() cty.Value { return d.root.value }

// IsContainer reports whether the document is an object or an array.
func (d *Document) IsContainer() bool { return d.root.kind != scalar }

// Digest is the same for documents that differ only in layout. A blank text equals only itself.
func (d *Document) Digest() string {
	return d.digestOf(d.root)
}

// FoldedDigest is the Digest that the document would have with fold applied to each string value. Keys stay as they are.
func (d *Document) FoldedDigest(fold func(string) string) string {
	return d.digestOf(folded(d.root, fold))
}

func (d *Document) digestOf(root *node) string {
	switch digest := string(root.digest[:]) + typedKeys(root); {
	case root.kind == scalar:
		return "blank" + d.text
	case d.stream:
		return "stream" + digest
	default:
		return digest
	}
}

// HasTypedKeys reports whether the text has a key that is no string to some reader of YAML, such as a bare on or 80.
// Value has such a key under its text, so there it looks the same as the quoted one.
func (d *Document) HasTypedKeys() bool { return typedKeys(d.root) != "" }

// IsStream reports whether the value is a list of YAML documents.
func (d *Document) IsStream() bool { return d.stream }

// AsStream returns a lone YAML object as a list of one document, so that it compares with several.
func (d *Document) AsStream() *Document {
	if d.stream || d.root.kind != object {
		return d
	}
	return &Document{format: d.format, text: d.text, root: newArray([]*node{d.root}), stream: true}
}

// With returns a text for v, which holds no unknown. A donor is another document whose way of writing a value may be copied.
// If a donor has exactly this value, the result is that donor's whole text. Otherwise the result keeps this document's
// order of keys, comments and spellings, and writes each new part as a donor does.
func (d *Document) With(v cty.Value, donors ...*Document) (string, error) {
	wanted, stream := fromValue(v), d.stream
	merged := newMerger(donors).merge(wanted, d.root, "")
	for _, donor := range donors {
		sameForm := donor.stream == d.stream || d.root.value.IsNull()
		if sameForm && donor.root.digest == wanted.digest && typedKeys(donor.root) == typedKeys(merged) {
			return donor.text, nil
		}
		stream = stream || donor.stream && d.root.value.IsNull()
	}
	if d.format == JSON {
		return d.dressed(writeJSON(merged, d.text)), nil
	}
	// An edit to an anchor changes its aliases too. So each text is read back, and a wrong text is written again in a plainer manner.
	for _, how := range []manner{asWritten, withoutAliases, inBlocks} {
		text, err := writeYAML(merged, stream, how)
		if err != nil {
			continue
		}
		if written, _, err := readYAML(text); err == nil && written.says(wanted, stream) {
			return d.dressed(text), nil
		}
	}
	return "", errors.New("a YAML document could not be written back")
}

func (n *node) says(wanted *node, stream bool) bool {
	if stream && wanted.kind == array && len(wanted.children) < 2 {
		return len(wanted.children) == 0 || n.digest == wanted.children[0].digest
	}
	return n.digest == wanted.digest
}

// dressed gives a text this document's line ends and byte-order mark.
func (d *Document) dressed(text string) string {
	if strings.Contains(d.text, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(d.text, byteOrderMark) {
		return byteOrderMark + text
	}
	return text
}
