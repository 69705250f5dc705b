package repair

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// Terraform's strings are Unicode in one normal form, and an API may mask a secret. So a live value may not be the bytes that the server holds.

// alteredInReading returns a test for a live value that cannot be sent back byte for byte.
func (c *call) alteredInReading(live wire.Object) func(place) bool {
	byAttribute := map[string][]string{}
	return func(p place) bool {
		name := value.TopLevel(p.Path)
		if _, scanned := byAttribute[name]; !scanned {
			byAttribute[name] = live.Renormalized(name)
		}
		altered := func(text string) bool {
			// SDKv2 normalises a value before we see it. That harms no text to speak of, but does harm binary data.
			if strings.ContainsRune(text, utf8.RuneError) || slices.Contains(byAttribute[name], text) {
				return true
			}
			if slices.ContainsFunc(c.byName[rules.Unreturned], func(verb *rules.Verb) bool {
				return isMask(verb, cty.StringVal(text)) && reaches([]*rules.Verb{verb}, true)[name] != nil
			}) {
				return true
			}
			isASCII := utf8.RuneCountInString(text) == len(text)
			return p.IsInDocument() && !isASCII && slices.ContainsFunc(byAttribute[name], func(whole string) bool { return strings.Contains(whole, text) })
		}
		key, _ := value.StepKey(p.Path[len(p.Path)-1])
		return !p.Source().IsNull() && (altered(key) || anyText(p.Source(), altered))
	}
}

// anyText reports whether a string or a key at any depth passes the test.
func anyText(v cty.Value, test func(string) bool) bool {
	if !value.IsContainer(v) {
		return isText(v) && test(v.AsString())
	}
	for key, child := range v.Elements() {
		if value.IsKeyed(v) && test(key.AsString()) || anyText(child, test) {
			return true
		}
	}
	return false
}
