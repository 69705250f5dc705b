package document

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"
)

// plainNumber is a number that every version of YAML reads alike.
var plainNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+([eE][-+]\d+)?)?$`) })

// disputed is a string to YAML 1.2, and a bool or a number in base 60 to 1.1.
var disputed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(y|Y|yes|Yes|YES|n|N|no|No|NO|on|On|ON|off|Off|OFF|[-+]?[1-9][\d_]*(:[0-5]?\d)+(\.[\d_]*)?)$`)
})

// bareTag may also be inside a scalar or a comment.
var bareTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`!(\s|$)`) })

// hasBareTag finds the tag that is a lone !, as in `run: ! grep x`, which the library drops without a trace.
// It gives each lone ! a name and parses again: a real tag is then reported, and a ! inside a scalar is still text.
func hasBareTag(text string) bool {
	if !bareTag().MatchString(text) {
		return false
	}
	_, _, err := readYAML(bareTag().ReplaceAllString(text, "!named$1"))
	return errors.Is(err, ErrTag)
}

type yamlReader struct {
	// anchored lacks an anchor that is still being read.
	anchored map[*yaml.Node]*node
	aliased  int
}

func readYAML(text string) (root *node, stream bool, err error) {
	r, decoder := &yamlReader{anchored: map[*yaml.Node]*node{}}, yaml.NewDecoder(strings.NewReader(text))
	var documents []*node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && len(documents) > 1:
			return newArray(documents), true, nil
		case errors.Is(err, io.EOF):
			return append(documents, newScalar(cty.NilVal))[0], false, nil
		case err != nil && strings.Contains(err.Error(), "exceeded max depth"):
			return nil, false, ErrTooDeep
		case err != nil:
			return nil, false, ErrSyntax
		}
		content := document.Content[0]
		content.HeadComment = strings.TrimSpace(document.HeadComment + "\n\n" + content.HeadComment)
		content.FootComment = strings.TrimSpace(content.FootComment + "\n" + document.FootComment)
		n, err := r.read(content, 0)
		if err != nil {
			return nil, false, err
		}
		// A separator at either end leaves an empty document.
		if !n.value.IsNull() || content.Value != "" {
			documents = append(documents, n)
		}
	}
}

func (r *yamlReader) read(source *yaml.Node, depth int) (*node, error) {
	if source.Kind == yaml.AliasNode {
		return r.readAlias(source, depth)
	}
	var n *node
	var err error
	switch {
	case source.Style&yaml.TaggedStyle != 0:
		// What a tag such as !Join makes of its content is not for us to say.
		return nil, ErrTag
	case source.Kind == yaml.ScalarNode:
		n = readScalar(source)
	case depth >= maxDepth:
		return nil, ErrTooDeep
	case source.Kind == yaml.MappingNode:
		n, err = r.readMapping(source, depth+1)
	default:
		n, err = r.readSequence(source, depth+1)
	}
	if err != nil {
		return nil, err
	}
	n.yaml = source
	if source.Anchor != "" {
		r.anchored[source] = n
	}
	return n, nil
}

func (r *yamlReader) readAlias(source *yaml.Node, depth int) (*node, error) {
	target := r.anchored[source.Alias]
	if target == nil {
		// It is inside its own anchor.
		return nil, ErrAliases
	}
	r.aliased += target.size
	switch {
	case r.aliased > maxAliased:
		return nil, ErrAliases
	case depth+target.height > maxDepth:
		return nil, ErrTooDeep
	}
	alias := *target
	alias.yaml = source
	return &alias, nil
}

func readScalar(source *yaml.Node) *node {
	plain := source.Style&^yaml.FlowStyle == 0
	switch tag := source.ShortTag(); {
	case tag == "!!null":
		return newScalar(cty.NilVal)
	case tag == "!!bool":
		return newScalar(cty.BoolVal(strings.EqualFold(source.Value, "true")))
	case plain && plainNumber().MatchString(source.Value):
		return newNumber(source.Value)
	case tag == "!!str" && (!plain || !disputed().MatchString(source.Value)):
		return newScalar(cty.StringVal(source.Value))
	default:
		return newOpaque(source.Value)
	}
}

func (r *yamlReader) readSequence(source *yaml.Node, depth int) (*node, error) {
	children := make([]*node, len(source.Content))
	for i, item := range source.Content {
		child, err := r.read(item, depth)
		if err != nil {
			return nil, err
		}
		children[i] = child
	}
	return newArray(children), nil
}

func (r *yamlReader) readMapping(source *yaml.Node, depth int) (*node, error) {
	var keys []key
	var children, merged []*node
	has := map[string]bool{}
	for pair := range slices.Chunk(source.Content, 2) {
		if pair[0].Kind != yaml.ScalarNode {
			return nil, ErrComplexKey
		}
		name, err := r.read(pair[0], depth)
		if err != nil {
			return nil, err
		}
		child, err := r.read(pair[1], depth)
		switch {
		case err != nil:
			return nil, err
		case pair[0].ShortTag() != "!!merge":
			k := key{name: cty.NormalizeString(pair[0].Value), typed: !name.isString(), yaml: pair[0]}
			keys, children, has[k.name] = append(keys, k), append(children, child), true
			continue
		case child.kind == array:
			merged = append(merged, child.children...)
		default:
			merged = append(merged, child)
		}
		// The library would write the tag out.
		pair[0].Tag = ""
	}
	// The mapping's own keys win over the keys that << brings in. Among the merged mappings, the earlier wins.
	for _, from := range merged {
		if from.kind != object {
			return nil, ErrSyntax
		}
		for i, k := range from.keys {
			if !has[k.name] {
				keys, children, has[k.name] = append(keys, k), append(children, asDonated(from.children[i])), true
			}
		}
	}
	return newObject(keys, children)
}
