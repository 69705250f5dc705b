package document

import (
	"bytes"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"
)

// manner is how much of a text's own form is given up so that it says the right thing.
type manner int

const (
	asWritten manner = iota
	withoutAliases
	// inBlocks is for an empty value or a bare time, which the library quotes between brackets.
	inBlocks
)

func writeYAML(root *node, stream bool, how manner) (string, error) {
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
		if err := encoder.Encode(toYAML(document, how)); err != nil {
			return "", err
		}
	}
	err := encoder.Close()
	return text.String(), err
}

func toYAML(n *node, how manner) *yaml.Node {
	if n.yaml != nil && !n.edited && how == asWritten {
		return n.yaml
	}
	out := expanded(n.yaml)
	if n.kind == scalar {
		switch {
		case out == nil:
			return newYAMLScalar(n.value)
		case out.Style&(yaml.FoldedStyle|yaml.LiteralStyle) != 0:
			// The library does not write every block scalar so that it reads back the same.
			if !readsBack(out) || how == inBlocks {
				out.Style = out.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
			}
		}
		return out
	}
	if out == nil {
		out = &yaml.Node{Kind: map[kind]yaml.Kind{object: yaml.MappingNode, array: yaml.SequenceNode}[n.kind]}
	} else if how == asWritten {
		out.Anchor = n.yaml.Anchor
	}
	if len(out.Content) == 0 || how == inBlocks {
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
		out.Content = append(out.Content, toYAML(child, how))
	}
	return out
}

func readsBack(scalar *yaml.Node) bool {
	var read []string
	text, err := yaml.Marshal([]*yaml.Node{scalar})
	return err == nil && yaml.Unmarshal(text, &read) == nil && slices.Equal(read, []string{scalar.Value})
}

// expanded returns a copy of a node without its anchor. For an alias, it copies the node that the alias leads to.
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
