// Package rulesfile adds rules to a user's rules file, and changes no byte that is there.
package rulesfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfshim/tfshim/internal/rewrite"
	"github.com/tfshim/tfshim/internal/rules"
)

// Append adds the provider blocks in text to a rules file, or makes the file. What is there stays byte for byte, since it may hold
// pasted paths that an HCL writer would not accept. A link stays a link.
func Append(path, text string) error {
	return AppendMissing(path, func([]byte) string { return text })
}

// AppendMissing is Append for a text that depends on what the file holds. No other tfshim writes the file in between.
func AppendMissing(path string, missing func(old []byte) string) error {
	return rewrite.File(path, func(old []byte, exists bool) ([]byte, error) {
		whole, added := old, []byte(missing(old))
		for _, block := range providerBlocks(added) {
			whole = withBlock(whole, added, block)
		}
		if !exists {
			whole = added
		}
		if _, err := rules.Parse(path, whole); err != nil {
			return nil, fmt.Errorf("%s is left as it was, since it would not load with the new rules: %w", path, err)
		}
		return whole, nil
	})
}

func appended(old []byte, text string) []byte {
	content := strings.ReplaceAll(strings.TrimPrefix(string(old), "\ufeff"), "\r\n", "\n")
	switch {
	case content == "" || strings.HasSuffix(content, "\n\n"):
	case strings.HasSuffix(content, "\n"):
		text = "\n" + text
	default:
		text = "\n\n" + text
	}
	return append(slices.Clip(old), withLineEndsOf(old, text)...)
}

func withLineEndsOf(file []byte, text string) string {
	if bytes.Contains(file, []byte("\r\n")) {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// providerBlock is where a provider block's parts are in a text.
type providerBlock struct {
	source string
	// start is at its first word, open is after its brace, and end at its closing one.
	start, open, end int
	// use is at that word, and names after the list's bracket. Both are 0 if it has none.
	use, names int
	// onOneLine marks a block that has no room for more.
	onOneLine bool
}

// providerBlocks goes by tokens, since a pasted path is not HCL.
func providerBlocks(text []byte) []providerBlock {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // The whole is parsed afterwards.
	starts := func(i int, word string, next ...hclsyntax.TokenType) bool {
		return string(tokens[i].Bytes) == word && i+len(next) < len(tokens) &&
			slices.EqualFunc(tokens[i+1:i+1+len(next)], next, func(token hclsyntax.Token, kind hclsyntax.TokenType) bool { return token.Type == kind })
	}
	var blocks []providerBlock
	var block providerBlock
	depth, line := 0, 0
	for i, token := range tokens {
		switch {
		case depth == 0 && starts(i, "provider", hclsyntax.TokenOQuote, hclsyntax.TokenQuotedLit, hclsyntax.TokenCQuote, hclsyntax.TokenOBrace):
			block, line = providerBlock{source: string(tokens[i+2].Bytes), start: token.Range.Start.Byte, open: tokens[i+4].Range.End.Byte}, token.Range.Start.Line
		case depth == 1 && starts(i, "use", hclsyntax.TokenEqual, hclsyntax.TokenOBrack):
			block.use, block.names = token.Range.Start.Byte, tokens[i+2].Range.End.Byte
		case token.Type == hclsyntax.TokenOBrace:
			depth++
		case token.Type == hclsyntax.TokenCBrace:
			depth--
			if depth == 0 && block.source != "" {
				block.end, block.onOneLine = token.Range.Start.Byte, token.Range.Start.Line == line
				blocks, block = append(blocks, block), providerBlock{}
			}
		}
	}
	return blocks
}

// withBlock adds one of the blocks in text to the file's own block for that provider, or else to its end.
// A block that names a host is passed over, since it may be for another registry.
func withBlock(file, text []byte, added providerBlock) []byte {
	own := providerBlocks(file)
	i := slices.IndexFunc(own, func(block providerBlock) bool { return strings.EqualFold(block.source, added.source) })
	if i < 0 {
		return appended(file, string(text[added.start:added.end])+"}\n")
	}
	block, body, names := own[i], string(text[added.open+1:added.end]), ""
	if added.use > 0 && block.use > 0 {
		list, rest, _ := strings.Cut(string(text[added.names:added.end]), "]\n")
		names, body = list+", ", strings.TrimPrefix(rest, "\n")
		if inside := bytes.TrimLeft(file[block.names:], " \t"); inside[0] == ']' {
			names = list
		} else if inside[0] == '\r' || inside[0] == '\n' {
			names = "\n    " + list + ","
		}
	}
	// From the last place to the first, so that each offset still holds.
	insert := func(at int, text string) {
		file = slices.Concat(file[:at], []byte(withLineEndsOf(file, text)), file[at:])
	}
	isEmpty := len(bytes.TrimSpace(file[block.open:block.end])) == 0
	if body != "" && !isEmpty {
		body = "\n" + body
	}
	if body != "" && block.onOneLine {
		insert(len(bytes.TrimRight(file[:block.end], " \t")), "\n"+body)
	} else {
		insert(len(bytes.TrimRight(file[:block.end], " \t")), body)
	}
	insert(block.names, names)
	if body != "" && block.onOneLine && !isEmpty {
		insert(block.open, "\n ")
	}
	return file
}
