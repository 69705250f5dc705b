package rules

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// HCL's parser and evaluator recurse on brackets and on operators, so both are bounded before they run.
const (
	maxNesting   = 32
	maxOperators = 500
)

// parseBody parses text with each bare path blanked out to a plain name of the same length.
// A path pasted from one of core's errors, such as .labels.app.kubernetes.io/name, is not HCL.
func parseBody(name string, text []byte) (*hclsyntax.Body, hcl.Diagnostics) {
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		offset := bytes.IndexFunc(text, func(r rune) bool { return r == 0 || r == utf8.RuneError })
		return nil, mistakeAt(name, text, offset, "Invalid character encoding", "This file is not in UTF-8. Save it as UTF-8.")
	}
	// To HCL this ends no line, so a comment would swallow the rules after it.
	if at := regexp.MustCompile("\r[^\r\n]").FindIndex(text); at != nil {
		return nil, mistakeAt(name, text, at[0], "Invalid line ending", "A line ends in a carriage return alone. Save the file with LF or CRLF line endings.")
	}
	// The parser reports the lexer's complaints again, less those about the paths.
	tokens, _ := hclsyntax.LexConfig(text, name, hcl.InitialPos)
	if refusal := checkLimits(tokens); refusal != nil {
		return nil, hcl.Diagnostics{refusal}
	}
	blanked := bytes.Clone(text)
	for i := 0; i+2 < len(tokens); i++ {
		word := string(tokens[i].Bytes)
		if (word == "paths" || word == "replace_on") && tokens[i+1].Type == hclsyntax.TokenEqual && tokens[i+2].Type == hclsyntax.TokenOBrack {
			i += 2 + blankPaths(blanked, tokens[i+3:])
		}
	}
	file, diagnostics := hclsyntax.ParseConfig(blanked, name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	body, _ := file.Body.(*hclsyntax.Body)
	return body, nil
}

func mistakeAt(name string, text []byte, offset int, summary, detail string) hcl.Diagnostics {
	at := hcl.Pos{Line: 1 + bytes.Count(text[:offset], []byte("\n")), Column: 1, Byte: offset}
	return hcl.Diagnostics{mistake(hcl.Range{Filename: name, Start: at, End: at}, summary, detail)}
}

// blankPaths takes the tokens after a list's opening bracket, and returns how many belong to the list.
func blankPaths(text []byte, tokens hclsyntax.Tokens) int {
	depth, first := 0, -1
	for i, token := range tokens {
		closes := token.Type == hclsyntax.TokenEOF || depth == 0 && (token.Type == hclsyntax.TokenCBrack || token.Type == hclsyntax.TokenCBrace)
		separates := token.Type == hclsyntax.TokenNewline || depth == 0 && (token.Type == hclsyntax.TokenComma || token.Type == hclsyntax.TokenComment)
		switch {
		case closes || separates:
			if first >= 0 && tokens[first].Type != hclsyntax.TokenOQuote {
				path := text[tokens[first].Range.Start.Byte:tokens[i-1].Range.End.Byte]
				copy(path, bytes.Repeat([]byte("_"), len(path)))
			}
			if closes {
				return i
			}
			depth, first = 0, -1
			continue
		case token.Type == hclsyntax.TokenOBrack:
			depth++
		case token.Type == hclsyntax.TokenCBrack:
			depth--
		}
		if first < 0 {
			first = i
		}
	}
	return len(tokens)
}

func checkLimits(tokens hclsyntax.Tokens) *hcl.Diagnostic {
	const blockDepth = 3 // provider, resource, verb: an "=" further in is part of an expression
	depth, operators := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			depth++
		case hclsyntax.TokenTemplateControl:
			depth++
			operators++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			depth = max(0, depth-1)
		case hclsyntax.TokenEqual:
			if depth <= blockDepth {
				operators = 0
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr:
			operators++
		}
		switch {
		case depth > maxNesting:
			return mistake(token.Range, "Nested too deeply", fmt.Sprintf("Blocks and brackets can nest at most %d deep.", maxNesting))
		case operators > maxOperators:
			return mistake(token.Range, "Expression too long", fmt.Sprintf("An expression can have at most %d operators.", maxOperators))
		}
	}
	return nil
}
