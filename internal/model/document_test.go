package model

import (
	"encoding/json"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A document is an object to the oracle and to those who edit it, and a string to core, the provider and the server.
// Its node has the text too, where it was read from one.

func (f *field) isDocument() bool { return f.format != "" }

// documentText returns the text that a document came from, or else the server's layout.
func documentText(f *field, n *node) string {
	switch {
	case n.text != "":
		return n.text
	case f.format == "json":
		return string(must(json.Marshal(plain(f, n))))
	default:
		return string(must(yaml.Marshal(plain(f, n))))
	}
}

// asWritten returns a configuration whose documents are in the user's layout. One that holds an unknown is unknown.
func asWritten(f *field, n *node) *node {
	for _, inner := range f.fields {
		child := n.get(inner.name)
		switch {
		case child == nil:
		case inner.isDocument() && child.hasUnknown():
			n.put(inner.name, &node{unknown: true})
		case inner.format == "json":
			child.text = string(must(json.MarshalIndent(plain(inner, child), "", strings.Repeat(" ", child.layout)))) + "\n"
		case inner.isDocument():
			child.text = commentStart + strconv.Itoa(child.layout) + "\n" + strings.ReplaceAll(documentText(inner, child), "\n", "\r\n")
		case inner.kind == object:
			asWritten(inner, child)
		default:
			for _, item := range child.items {
				asWritten(inner, item)
			}
		}
	}
	return n
}

func parseDocument(f *field, source string) *node {
	if source == "" {
		return nil
	}
	unmarshal := yaml.Unmarshal
	if f.format == "json" {
		unmarshal = json.Unmarshal
	}
	var parsed map[string]any
	n := fromPlain(f, *must(&parsed, unmarshal([]byte(source), &parsed)))
	n.text, n.layout = source, layoutOf(source)
	return n
}

// The user's layouts differ in a comment for YAML, and in the indentation for JSON.
const (
	commentStart = "# Ours, take "
	layouts      = 3
)

func layoutOf(source string) int {
	if _, rest, ok := strings.Cut(source, commentStart); ok {
		return must(strconv.Atoi(rest[:1]))
	}
	if rest, ok := strings.CutPrefix(source, "{\n"); ok {
		return len(rest) - len(strings.TrimLeft(rest, " "))
	}
	return 0
}

func plain(f *field, n *node) any {
	switch {
	case f.number:
		return must(strconv.Atoi(n.text))
	case f.kind == scalar:
		return n.text
	case f.hasItems():
		var items []any
		for _, item := range n.items {
			items = append(items, plain(&field{kind: object, fields: f.fields}, item))
		}
		return items
	}
	named := map[string]any{}
	for name, child := range n.named {
		if f.kind == dictionary {
			named[name] = child.text
		} else {
			named[name] = plain(f.field(name), child)
		}
	}
	return named
}
