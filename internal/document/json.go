package document

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

type jsonReader struct {
	*json.Decoder
	text string
}

func readJSON(text string) (*node, error) {
	r := jsonReader{json.NewDecoder(strings.NewReader(text)), text}
	r.UseNumber()
	root, err := r.read(0)
	if err != nil {
		return nil, err
	}
	if _, err := r.Token(); !errors.Is(err, io.EOF) {
		return nil, ErrSyntax
	}
	return root, nil
}

// next returns a token, and its text with the escapes as they were written.
func (r jsonReader) next() (json.Token, string, error) {
	start := r.InputOffset()
	token, err := r.Token()
	if err != nil {
		return nil, "", ErrSyntax
	}
	return token, strings.TrimLeft(r.text[start:r.InputOffset()], " \t\r\n,:"), nil
}

func (r jsonReader) read(depth int) (*node, error) {
	token, text, err := r.next()
	if err != nil {
		return nil, err
	}
	var n *node
	switch token := token.(type) {
	case json.Delim:
		return r.readContainer(token == '{', depth+1)
	case json.Number:
		n = newNumber(text)
	case string:
		n = newScalar(cty.StringVal(token))
	case bool:
		n = newScalar(cty.BoolVal(token))
	default:
		n = newScalar(cty.NilVal)
	}
	n.token = text
	return n, nil
}

func (r jsonReader) readContainer(keyed bool, depth int) (*node, error) {
	if depth > maxDepth {
		return nil, ErrTooDeep
	}
	var keys []key
	var children []*node
	for r.More() {
		if keyed {
			token, text, err := r.next()
			if err != nil {
				return nil, err
			}
			name, _ := token.(string)
			keys = append(keys, key{name: cty.NormalizeString(name), token: text})
		}
		child, err := r.read(depth)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	if _, _, err := r.next(); err != nil {
		return nil, err
	}
	if keyed {
		return newObject(keys, children)
	}
	return newArray(children), nil
}

// writeJSON indents as the second line of like is, and writes one line if like is one.
func writeJSON(root *node, like string) string {
	text := appendJSON(nil, root)
	if _, rest, multiline := strings.Cut(strings.TrimSpace(like), "\n"); multiline {
		var indented bytes.Buffer
		// It is valid, being made of tokens that were.
		_ = json.Indent(&indented, text, "", rest[:min(8, len(rest)-len(strings.TrimLeft(rest, " \t")))])
		text = indented.Bytes()
	}
	if strings.HasSuffix(like, "\n") {
		text = append(text, '\n')
	}
	return string(text)
}

func appendJSON(text []byte, n *node) []byte {
	if n.kind == scalar {
		if n.token == "" {
			return append(text, literal(n.value)...)
		}
		return append(text, n.token...)
	}
	brackets := "[]"
	if n.kind == object {
		brackets = "{}"
	}
	text = append(text, brackets[0])
	for i, child := range n.children {
		if i > 0 {
			text = append(text, ',')
		}
		if n.kind == object {
			text = append(append(text, cmp.Or(n.keys[i].token, quoteJSON(n.keys[i].name))...), ':')
		}
		text = appendJSON(text, child)
	}
	return append(text, brackets[1])
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}
