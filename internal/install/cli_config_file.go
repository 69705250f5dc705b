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

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/panics"
	"github.com/tfshim/tfshim/internal/workdir"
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
	if panics.Catch(func() { file, err = parseHCL1(path, text) }) != nil {
		return configFile{}, fmt.Errorf("%s: the CLI config holds a malformed string or number", path)
	}
	return file, err
}

// parseHCL1 evaluates every literal once, so that a malformed literal panics here and not later.
func parseHCL1(path, text string) (file configFile, err error) {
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

// sharedSettings are the types that both cores decode a file into. One setting that does not fit spoils its file.
type sharedSettings struct {
	CacheDir      string `hcl:"plugin_cache_dir"`
	CacheMayBreak bool   `hcl:"plugin_cache_may_break_dependency_lock_file"`
	Hosts         map[string]*struct {
		Services map[string]any `hcl:"services"`
	} `hcl:"host"`
	Credentials map[string]map[string]any `hcl:"credentials"`
	Helpers     map[string]*struct {
		Args []string `hcl:"args"`
	} `hcl:"credentials_helper"`
}

// terraformSettings are those that OpenTofu has dropped, some in one version and some in another.
type terraformSettings struct {
	Providers    map[string]string `hcl:"providers"`
	Provisioners map[string]string `hcl:"provisioners"`
	NoCheckpoint bool              `hcl:"disable_checkpoint"`
	NoSignature  bool              `hcl:"disable_checkpoint_signature"`
}

// asDecodedBy fails where core would skip the file. For OpenTofu it leaves out a bad setting that only Terraform uses.
func (f configFile) asDecodedBy(core workdir.Core) (configFile, error) {
	var usable []*ast.ObjectItem
	for _, item := range f.items {
		shared, terraforms := fits[sharedSettings](item), fits[terraformSettings](item)
		if !shared || !terraforms && core == workdir.Terraform {
			// The decoder's own message may quote a credential.
			return f, fmt.Errorf("%s:%d: %s has a value of the wrong type", f.path, max(1, item.Pos().Line), nameOf(item))
		}
		if terraforms {
			usable = append(usable, item)
		}
	}
	f.items = usable
	return f, nil
}

func fits[Settings any](item *ast.ObjectItem) bool {
	return hcl1.DecodeObject(new(Settings), &ast.ObjectList{Items: []*ast.ObjectItem{item}}) == nil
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
			text = disk.Under(filepath.Dir(f.path), text)
		}
		return quote(text)
	}
	return ""
}
