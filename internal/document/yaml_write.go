package document

import (
	"bytes"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"
)

// writeYAML keeps anchors and aliases unless told to expand them.
func writeYAML(root *node, stream, expand bool) (string, error) {
	documents := []*node{root}
	if stream && root.kind == array {
		documents = root.children
	}
	if len(documents) == 0 {
		return "", nil
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, document := range documents {
		if err := encoder.Encode(toYAML(document, expand)); err != nil {
			return "", err
		}
	}
	err := encoder.Close()
	return text.String(), err
}

func toYAML(n *node, expand bool) *yaml.Node {
	if n.yaml != nil && !n.edited && !expand {
		return n.yaml
	}
	out := expanded(n.yaml)
	if n.kind == scalar {
		switch {
		case out == nil:
			return newYAMLScalar(n.value)
		case out.Style&(yaml.FoldedStyle|yaml.LiteralStyle) != 0:
			// The library does not write every block scalar so that it reads back the same.
			out.Style = out.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
		}
		return out
	}
	if out == nil {
		out = &yaml.Node{Kind: map[kind]yaml.Kind{object: yaml.MappingNode, array: yaml.SequenceNode}[n.kind]}
	} else if !expand {
		out.Anchor = n.yaml.Anchor
	}
	if len(out.Content) == 0 {
		// There is no other way to write [] and {}, so their brackets are not a choice of style.
		out.Style = 0
	}
	out.Content = nil
	for i, child := range n.children {
		if n.kind == object {
			name := expanded(n.keys[i].yaml)
			if name == nil {
				name = newYAMLScalar(cty.StringVal(n.keys[i].name))
			}
			out.Content = append(out.Content, name)
		}
		out.Content = append(out.Content, toYAML(child, expand))
	}
	return out
}

// expanded returns a copy of the node that an alias leads to, or of any other, without its anchor.
func expanded(source *yaml.Node) *yaml.Node {
	if source == nil {
		return nil
	}
	if source.Kind == yaml.AliasNode {
		source = source.Alias
	}
	plain := *source
	plain.Anchor = ""
	return &plain
}

// newYAMLScalar quotes every string, so that no reader takes it for a bool or a number.
func newYAMLScalar(v cty.Value) *yaml.Node {
	if !v.IsNull() && v.Type() == cty.String && !strings.HasPrefix(v.AsString(), opaqueMark) {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: v.AsString()}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: literal(v)}
}
