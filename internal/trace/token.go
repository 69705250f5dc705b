package trace

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// token is a string or a number as it is recorded: "=TEXT", "#DIGEST", or "" for the empty string.
// An unknown of any type is "?", or "?!" if it will not be null.
type token string

const (
	unknownToken token = "?"
	notNullToken token = "?!"
	zeroToken    token = "=0"

	digestBytes = 8
	// A digest is read back as a stand-in: its decimal digits, then this mark. That can be a string or a number,
	// so the verbs and core's checks work on it as they would on the value.
	standInMark   = "8086271828182845"
	standInLength = 1 + 20 + len(standInMark)
)

// text returns the text, or the stand-in for it.
func (t token) text() (string, bool) {
	if plain, ok := strings.CutPrefix(string(t), "="); ok || t == "" {
		return plain, true
	}
	digits, ok := strings.CutPrefix(string(t), "#")
	digest, err := strconv.ParseUint(digits, 16, 8*digestBytes)
	return fmt.Sprintf("1%020d%s", digest, standInMark), ok && err == nil
}

// Plain returns the text, unless it is masked.
func (t token) Plain() (string, bool) { return strings.CutPrefix(string(t), "=") }

func digestBehind(text string) (token, bool) {
	if digest, ok := digestOfDocument(text); ok {
		return digest, true
	}
	if len(text) != standInLength || !strings.HasSuffix(text, standInMark) {
		return "", false
	}
	digest, err := strconv.ParseUint(text[1:standInLength-len(standInMark)], 10, 8*digestBytes)
	return token(fmt.Sprintf("#%016x", digest)), err == nil
}

// Digest returns the digest that a value from a trace stands in for, if it does.
func Digest(v cty.Value) (string, bool) {
	if !v.IsKnown() || v.IsNull() || v.Type() != cty.String && v.Type() != cty.Number {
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
		// A verb may have written a masked document anew, without its digest.
		if _, ok := Digest(part); ok || HasMaskedKeys(part) || value.IsPrimitive(part) && strings.Contains(value.Text(part), standInMark) {
			return true
		}
	}
	return false
}

// masker is for one goroutine. The zero masker keeps every value.
type masker struct {
	mac hash.Hash
	// values keeps what the schema does not call sensitive or write-only.
	values bool
	// format is that of the trace. Format 1 has every key readable, and one digest for a document.
	format int
	// sealed masks a document as a whole.
	sealed bool
	// frugal masks a large document as a whole, unless a rule declares it.
	frugal bool
}

func newMasker(k key) masker { return masker{mac: hmac.New(sha256.New, k), format: Format} }

// sealing is for what the schema calls sensitive or write-only.
func (m masker) sealing() masker { return masker{mac: m.mac, format: m.format, sealed: true} }

func (m masker) masksKeys() bool { return m.mac != nil && !m.values && m.format > 1 }

func (m masker) standIn(text string) string {
	standIn, _ := m.token(text).text()
	return standIn
}

func (m masker) token(text string) token {
	digest, isStandIn := digestBehind(text)
	switch {
	case text == "":
		return ""
	case isStandIn:
		return digest
	case len(text) == len(recordedSentinel) && sentinel().MatchString(text):
		return "=" + recordedSentinel
	case m.values || m.mac == nil:
		return token("=" + text)
	default:
		return m.digest(text)
	}
}

func (m masker) digest(text string) token {
	m.mac.Reset()
	m.mac.Write([]byte(text))
	return token("#" + hex.EncodeToString(m.mac.Sum(nil)[:digestBytes]))
}

func (m masker) primitive(v cty.Value) token {
	text := value.Text(v)
	if text == "0" && v.Type() == cty.Number {
		return zeroToken
	}
	return m.token(text)
}
