package value

import (
	"encoding/hex"
	"math/big"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
)

// canonicalDocument takes only an object or an array, and applies fold to the strings in it. fold may be nil.
// Folding the text itself would change its structure: on one line, all that follows a # is a comment.
func canonicalDocument(kind Spelling, text string, fold func(string) string) (string, bool) {
	d := document.Detect(text)
	switch {
	case d == nil || kind == JSON && d.Format() != document.JSON:
		return "", false
	case fold == nil:
		return hex.EncodeToString([]byte(d.Digest())), true
	default:
		return hex.EncodeToString([]byte(d.FoldedDigest(fold))), true
	}
}

// decimal writes number × 10^power exactly, as significant digits and an exponent. It never multiplies out,
// so 1e999999999 costs nothing.
func decimal(number string, power int64) string {
	unsigned := strings.TrimLeft(number, "+-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	power += int64(len(digits) - len(significant) - len(fraction))
	if strings.HasPrefix(number, "-") {
		significant = "-" + significant
	}
	return significant + "e" + strconv.FormatInt(power, 10)
}

// quantitySyntax is Kubernetes': a number, then a binary suffix, a decimal suffix or an exponent.
// Its own parser rounds, and comes with a large module.
var quantitySyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([+-]?)(\d{0,64})(?:\.(\d{0,64}))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,9}))?$`)
})

func canonicalQuantity(text string) (string, bool) {
	parts := quantitySyntax().FindStringSubmatch(text)
	if parts == nil {
		return "", false
	}
	sign, whole, fraction, binary, metric, exponent := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]
	digits, ok := new(big.Int).SetString(sign+whole+fraction, 10)
	if !ok {
		return "", false
	}
	power, _ := strconv.ParseInt(exponent, 10, 64)
	if metric != "" {
		const thousands = "num kMGTPE"
		power = 3 * int64(strings.Index(thousands, metric)-strings.Index(thousands, " "))
	}
	if binary != "" {
		digits.Lsh(digits, 10*uint(strings.Index(" KMGTPE", binary)))
	}
	return decimal(digits.String(), power-int64(len(fraction))), true
}

func canonicalDuration(text string) (string, bool) {
	duration, err := time.ParseDuration(text)
	return duration.String(), err == nil
}

func canonicalDurationIn(unit, text string) (string, bool) {
	if text != "" && strings.Trim(text, "+-.0123456789") == "" {
		text += unit
	}
	return canonicalDuration(text)
}

// canonicalTimestamp keeps the fraction of a second as text, since Go would cut it at nine digits.
func canonicalTimestamp(text string) (string, bool) {
	text = document.AsWritten(cty.StringVal(text)).AsString()
	const seconds = len("2006-01-02T15:04:05")
	if len(text) <= seconds || text[4] != '-' {
		return "", false
	}
	text = strings.ToUpper(strings.Replace(text, " ", "T", 1))
	instant, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return "", false
	}
	fraction := text[seconds:]
	fraction = fraction[:max(0, strings.IndexAny(fraction, "Z+-"))]
	return instant.UTC().Format(time.RFC3339) + strings.TrimRight(fraction, ".0"), true
}

// canonicalAddress keeps the host bits of a prefix: 10.0.0.1/24 is an interface's address, and 10.0.0.0/24 is its network.
func canonicalAddress(text string) (string, bool) {
	prefix, err := netip.ParsePrefix(text)
	switch {
	case err != nil:
		address, err := netip.ParseAddr(text)
		return address.String(), err == nil
	case prefix.IsSingleIP():
		return prefix.Addr().String(), true
	default:
		return prefix.String(), true
	}
}
