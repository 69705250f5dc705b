package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	hcl1 "github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/parser"
	"github.com/hashicorp/hcl/hcl/token"
)

const (
	installationBlock = "provider_installation"
	overridesBlock    = "dev_overrides"
)

// configFile is one file of the CLI config, which core reads as HCL 1 or its JSON form.
type configFile struct {
	path, text string
	items      []*ast.ObjectItem
}

func readConfig(path string) (configFile, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return configFile{}, fmt.Errorf("reading the CLI config: %w", err)
	}
	return parseConfig(path, string(text))
}

func parseConfig(path, text string) (file configFile, err error) {
	if strings.HasPrefix(text, "\ufeff") {
		return file, fmt.Errorf("%s:1: the CLI config starts with a byte-order mark, which Terraform cannot read: save it as UTF-8 without one", path)
	}
	// HCL 1 panics on some literals, and quotes them. They may be credentials.
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("%s: the CLI config holds a malformed string or number", path)
		}
	}()
	parsed, err := hcl1.Parse(text)
	if at, ok := errors.AsType[*parser.PosError](err); ok {
		return file, fmt.Errorf("%s:%d:%d: the CLI config is not valid HCL here", path, at.Pos.Line, at.Pos.Column)
	}
	if err != nil {
		return file, fmt.Errorf("%s: the CLI config is neither valid HCL nor valid JSON", path)
	}
	ast.Walk(parsed.Node, func(node ast.Node) (ast.Node, bool) {
		switch node := node.(type) {
		case *ast.ObjectKey:
			node.Token.Value()
		case *ast.LiteralType:
			node.Token.Value()
		}
		return node, true
	})
	return configFile{path: path, text: text, items: parsed.Node.(*ast.ObjectList).Items}, nil
}

func (f configFile) isJSON() bool {
	return strings.HasPrefix(strings.TrimSpace(f.text), "{")
}

// offset maps a position to the text. The parser counts as if every CRLF were one byte.
func (f configFile) offset(pos token.Pos) int {
	at := 0
	for range pos.Offset {
		if strings.HasPrefix(f.text[at:], "\r\n") {
			at++
		}
		at++
	}
	return at
}

func textOf(literal token.Token) string {
	return fmt.Sprint(literal.Value())
}

func nameOf(item *ast.ObjectItem) string {
	return textOf(item.Keys[0].Token)
}

// blocksNamed returns the items that have the name and a body.
func blocksNamed(items []*ast.ObjectItem, name string) []*ast.ObjectItem {
	var blocks []*ast.ObjectItem
	for _, item := range items {
		if _, ok := item.Val.(*ast.ObjectType); ok && nameOf(item) == name {
			blocks = append(blocks, item)
		}
	}
	return blocks
}

func bodyOf(block *ast.ObjectItem) *ast.ObjectType {
	return block.Val.(*ast.ObjectType)
}

// quote writes a string for HCL 1, which would take "${" for the start of a template and stop unescaping there.
func quote(text string) string {
	return strings.ReplaceAll(strconv.Quote(text), "${", `\u0024{`)
}

// render writes an item in native syntax, whichever syntax it was read from.
func (f configFile) render(item *ast.ObjectItem) string {
	var keys []string
	for _, key := range item.Keys {
		keys = append(keys, quote(textOf(key.Token)))
	}
	if _, isBlock := item.Val.(*ast.ObjectType); !isBlock {
		keys = append(keys, "=")
	}
	return strings.Join(keys, " ") + " " + f.renderValue(item.Val, nameOf(item)) + "\n"
}

func (f configFile) renderValue(value ast.Node, name string) string {
	var parts []string
	switch value := value.(type) {
	case *ast.ObjectType:
		for _, item := range value.List.Items {
			parts = append(parts, f.render(item))
		}
		return "{\n" + strings.Join(parts, "") + "}"
	case *ast.ListType:
		for _, element := range value.List {
			parts = append(parts, f.renderValue(element, name))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *ast.LiteralType:
		text, isString := value.Token.Value().(string)
		if !isString {
			return value.Token.Text
		}
		// The one setting that OpenTofu reads relative to the config file, which the copy is not next to.
		if name == "docker_style_config_files" {
			text = under(filepath.Dir(f.path), text)
		}
		return quote(text)
	}
	return ""
}
