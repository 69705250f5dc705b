package rules

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/normalize"
)

// Digest stands for what the rules do, and is empty for a set with no rule and no auto. Comments, reasons, layout, the order of
// blocks and the file or preset that a rule is in make no difference.
//
// It goes by the blocks' syntax, so a new argument or verb counts without being listed here. Inert rules count too,
// so that a command and a plugin agree on the digest even where they differ on the provider's version.
func (s Set) Digest() string {
	blocks := s.sources.ruleBlocks()
	var texts []string
	for _, rule := range slices.Concat(s.Rules, s.Inert) {
		texts = append(texts, s.sources.normalBlock(blocks[rule.label]))
	}
	if s.Auto != nil {
		texts = append(texts, AutoOrigin+"{"+s.Auto.Digest()+"}")
	}
	if len(texts) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(unordered(texts))))
}

// ruleBlocks maps each Rule's label to its block. The label of a postpone in a provider block is the block's type.
func (s sources) ruleBlocks() map[hcl.Range]*hclsyntax.Block {
	blocks := map[hcl.Range]*hclsyntax.Block{}
	for name, text := range s {
		// A Set comes only from texts that have parsed.
		body, _ := parseBody(name, text)
		for _, provider := range body.Blocks {
			for _, block := range provider.Body.Blocks {
				label := block.TypeRange
				if len(block.LabelRanges) > 0 {
					label = block.LabelRanges[0]
				}
				blocks[label] = block
			}
		}
	}
	return blocks
}

func (s sources) normalBlock(block *hclsyntax.Block) string {
	var parts []string
	for name, argument := range block.Body.Attributes {
		if name != "reason" {
			parts = append(parts, name+"="+s.normalArgument(argument))
		}
	}
	for _, inner := range block.Body.Blocks {
		parts = append(parts, s.normalBlock(inner))
	}
	return fmt.Sprintf("%s%q{%s}", block.Type, block.Labels, unordered(parts))
}

// normalArgument takes the lists that only select as sets, in which a path is the same with or without quotes.
func (s sources) normalArgument(argument *hclsyntax.Attribute) string {
	list, isList := argument.Expr.(*hclsyntax.TupleConsExpr)
	if !isList || !onlySelects(argument.Name) {
		return normalTokens(s.textOf(argument.Expr))
	}
	var items []string
	for _, item := range list.Exprs {
		text := string(s.textOf(item))
		if quoted := literal(item); quoted.Type() == cty.String {
			text = quoted.AsString()
		}
		items = append(items, strconv.Quote(text))
	}
	return "[" + unordered(items) + "]"
}

// onlySelects reports whether an argument of this name is a list of paths or of keys.
func onlySelects(name string) bool {
	isPaths := func(argument normalize.Argument) bool {
		return argument.Name == name && (argument.Type == normalize.PlacesArgument || argument.Type == normalize.PathsArgument)
	}
	return slices.Contains([]string{"replace_on", "keep", "keys", "key_regex"}, name) ||
		slices.ContainsFunc(normalize.Kinds(), func(kind normalize.Kind) bool { return slices.ContainsFunc(kind.Arguments, isPaths) })
}

func (s sources) textOf(expression hclsyntax.Expression) []byte {
	return expression.Range().SliceBytes(s[expression.Range().Filename])
}

// normalTokens leaves out comments, line ends and trailing commas. Space inside a string stays.
func normalTokens(expression []byte) string {
	// A heredoc's last line must end.
	text := append(bytes.ReplaceAll(expression, []byte("\r\n"), []byte("\n")), '\n')
	tokens, _ := hclsyntax.LexExpression(text, "", hcl.InitialPos)
	var kept []string
	afterComma := false
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenComment, hclsyntax.TokenNewline:
			continue
		case hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenCParen:
			if afterComma {
				kept = kept[:len(kept)-1]
			}
		}
		kept, afterComma = append(kept, string(token.Bytes)), token.Type == hclsyntax.TokenComma
	}
	return fmt.Sprintf("%q", kept)
}

// unordered joins parts so that their order and any repeats do not show.
func unordered(parts []string) string {
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), ";")
}
