package mask

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"regexp"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// masker decides whether a text is kept or becomes a digest. It is for one goroutine. The zero masker keeps every value.
type masker struct {
	mac hash.Hash
	// values keeps what the schema does not call sensitive or write-only.
	values bool
	// format1 leaves every key readable, and gives a document one digest.
	format1 bool
	// sealed masks a document as a whole.
	sealed bool
	// frugal masks a large document as a whole, unless a rule declares it.
	frugal bool
}

func newMasker(k Key) masker { return masker{mac: hmac.New(sha256.New, k)} }

// sealing returns the masker for what the schema calls sensitive or write-only, which keeps no value whatever the options.
func (m masker) sealing() masker { return masker{mac: m.mac, format1: m.format1, sealed: true} }

func (m masker) masksKeys() bool { return m.mac != nil && !m.values && !m.format1 }

func (m masker) standIn(text string) string {
	standIn, _ := m.token(text).Text()
	return standIn
}

// Nonce stands in a recording for the random value in a probe's Read. A replay probes with it, and so finds that Read.
const Nonce = "tfshim-AAAAAAAAAAAAAAAAAAAAAAAAAA"

var anyNonce = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`tfshim-[A-Z2-7]{26}`) })

func (m masker) token(text string) Token {
	digest, isStandIn := digestBehind(text)
	switch {
	case text == "":
		return ""
	case isStandIn:
		return digest
	case len(text) == len(Nonce) && anyNonce().MatchString(text):
		return "=" + Nonce
	case m.values || m.mac == nil:
		return Token("=" + text)
	default:
		return m.digest(text)
	}
}

func (m masker) digest(text string) Token {
	m.mac.Reset()
	m.mac.Write([]byte(text))
	return Token("#" + hex.EncodeToString(m.mac.Sum(nil)[:digestBytes]))
}

func (m masker) primitive(v cty.Value) Token {
	text := value.Text(v)
	if text == "0" && v.Type() == cty.Number {
		return ZeroToken
	}
	return m.token(text)
}
