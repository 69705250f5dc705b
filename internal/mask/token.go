package mask

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Token is a string or a number as it is recorded: "=TEXT", "#DIGEST", or "" for the empty string.
// An unknown of any type is "?", or "?!" if it will not be null.
type Token string

const (
	unknownToken Token = "?"
	notNullToken Token = "?!"
	// ZeroToken is the number 0, which is never masked.
	ZeroToken Token = "=0"

	digestBytes = 8
	// A digest is read back as a stand-in: its decimal digits, then this mark. That can be a string or a number,
	// so the verbs and core's checks work on it as they would on the value.
	standInMark   = "8086271828182845"
	standInLength = 1 + 20 + len(standInMark)
)

// Text returns a kept text, or the stand-in for a digest. It fails for an unknown and for a damaged token.
func (t Token) Text() (string, bool) {
	if plain, ok := strings.CutPrefix(string(t), "="); ok || t == "" {
		return plain, true
	}
	digits, ok := strings.CutPrefix(string(t), "#")
	digest, err := strconv.ParseUint(digits, 16, 8*digestBytes)
	return fmt.Sprintf("1%020d%s", digest, standInMark), ok && err == nil
}

// IsDigest reports whether the token is masked.
func (t Token) IsDigest() bool { return strings.HasPrefix(string(t), "#") }

// Plain returns the text, unless it is masked.
func (t Token) Plain() (string, bool) { return strings.CutPrefix(string(t), "=") }

func digestBehind(text string) (Token, bool) {
	if digest, ok := digestOfDocument(text); ok {
		return digest, true
	}
	if len(text) != standInLength || !strings.HasSuffix(text, standInMark) {
		return "", false
	}
	digest, err := strconv.ParseUint(text[1:standInLength-len(standInMark)], 10, 8*digestBytes)
	return Token(fmt.Sprintf("#%016x", digest)), err == nil
}

// Digest returns the digest that a value from a trace stands in for, if it does.
func Digest(v cty.Value) (string, bool) {
	if !isTextOrNumber(v) {
		return "", false
	}
	digest, ok := digestBehind(value.Text(v))
	return string(digest), ok
}

// IsStandIn reports whether a key or a text from a trace stands in for a digest.
func IsStandIn(text string) bool {
	_, ok := digestBehind(text)
	return ok
}

// HoldsStandIn reports whether a stand-in is anywhere in a text.
func HoldsStandIn(text string) bool { return strings.Contains(text, standInMark) }

// WithDigests returns a text with each stand-in written as its digest.
func WithDigests(text string) string {
	for end := strings.Index(text, standInMark) + len(standInMark); end >= standInLength; end = strings.Index(text, standInMark) + len(standInMark) {
		digest, _ := digestBehind(text[end-standInLength : end])
		text = text[:end-standInLength] + string(digest) + text[end:]
	}
	return text
}

// Masked reports whether any part of a value from a trace is a stand-in.
func Masked(v cty.Value) bool {
	for _, part := range cty.DeepValues(v) {
		if _, ok := Digest(part); ok || HasMaskedKeys(part) {
			return true
		}
		// A verb may have written a masked document anew, without its digest.
		if value.IsPrimitive(part) && HoldsStandIn(value.Text(part)) {
			return true
		}
	}
	return false
}

func isTextOrNumber(v cty.Value) bool { return value.IsPrimitive(v) && v.Type() != cty.Bool }
