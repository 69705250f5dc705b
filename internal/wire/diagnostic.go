package wire

import (
	"bytes"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Severity has the protocol's numbers.
type Severity uint64

// The severities.
const (
	Error   Severity = 1
	Warning Severity = 2
)

// Diagnostic is an error or a warning in a reply.
type Diagnostic struct {
	Severity        Severity
	Summary, Detail string
	// Attribute is read, never written.
	Attribute cty.Path

	// source is set for upstream's diagnostics, which go back as they came.
	source []byte
}

// HasError reports whether any of the diagnostics is an error.
func HasError(diagnostics []Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d Diagnostic) bool { return d.Severity == Error })
}

// Diagnostics returns the diagnostics in the reply to any RPC.
func (p *Protocol) Diagnostics(rpc RPC, reply []byte) []Diagnostic {
	return p.reply(rpc, reply).diagnostics()
}

// EncodeDiagnostics returns a reply that holds nothing else, or nil if the RPC's reply has no room for diagnostics.
// Put after another reply's bytes, it adds them to that reply.
func (p *Protocol) EncodeDiagnostics(rpc RPC, diagnostics ...Diagnostic) []byte {
	return p.reply(rpc, nil).withDiagnostics(diagnostics).data
}

func (m message) diagnostics() []Diagnostic {
	var diagnostics []Diagnostic
	for d := range m.children("diagnostics") {
		diagnostics = append(diagnostics, Diagnostic{Severity(d.varint("severity")), d.text("summary"), d.text("detail"), d.child("attribute").path(), d.data})
	}
	return diagnostics
}

func (m message) withDiagnostics(diagnostics []Diagnostic) message {
	same := func(a, b Diagnostic) bool { return a.source != nil && bytes.Equal(a.source, b.source) }
	if m.number("diagnostics") == 0 || slices.EqualFunc(diagnostics, m.diagnostics(), same) {
		return m
	}
	encoded := make([][]byte, len(diagnostics))
	for i, d := range diagnostics {
		encoded[i] = d.source
		if d.source == nil {
			// Core refuses a message with a string that is not UTF-8, and a file name need not be.
			summary, detail := bytes.ToValidUTF8([]byte(d.Summary), []byte("?")), bytes.ToValidUTF8([]byte(d.Detail), []byte("?"))
			encoded[i] = m.blank("diagnostics").withVarint("severity", uint64(d.Severity)).with("summary", summary).with("detail", detail).data
		}
	}
	return m.with("diagnostics", encoded...)
}

func (m message) path() cty.Path {
	var path cty.Path
	for step := range m.children("steps") {
		if name, ok := step.lookup("attribute_name"); ok {
			path = path.GetAttr(string(name))
		} else if key, ok := step.lookup("element_key_string"); ok {
			path = path.IndexString(string(key))
		} else {
			path = path.Index(cty.NumberUIntVal(step.varint("element_key_int")))
		}
	}
	return path
}

func (m message) paths(name protoreflect.Name) []cty.Path {
	var paths []cty.Path
	for path := range m.children(name) {
		paths = append(paths, path.path())
	}
	return paths
}

// withPaths ends a path at a set, whose items the protocol cannot name.
func (m message) withPaths(name protoreflect.Name, paths []cty.Path) message {
	if slices.EqualFunc(paths, m.paths(name), cty.Path.Equals) {
		return m
	}
	encoded := make([][]byte, len(paths))
	for i, path := range paths {
		var steps [][]byte
		for _, step := range path {
			data := encodeStep(m.blank(name).blank("steps"), step)
			if data == nil {
				break
			}
			steps = append(steps, data)
		}
		encoded[i] = m.blank(name).with("steps", steps...).data
	}
	return m.with(name, encoded...)
}

func encodeStep(blank message, step cty.PathStep) []byte {
	switch step := step.(type) {
	case cty.GetAttrStep:
		return blank.with("attribute_name", []byte(step.Name)).data
	case cty.IndexStep:
		switch step.Key.Type() {
		case cty.String:
			return blank.with("element_key_string", []byte(step.Key.AsString())).data
		case cty.Number:
			index, _ := step.Key.AsBigFloat().Uint64()
			return blank.withVarint("element_key_int", index).data
		}
	}
	return nil
}
