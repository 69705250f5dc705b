package normalize

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// alteredInReading returns the places whose live value cannot go back byte for byte. Terraform's strings are Unicode
// in one normal form, and an API may mask a secret, so a live value may not be the bytes that the server holds.
func (c *change) alteredInReading(live Object, sent []place) []cty.Path {
	renormalized := map[string][]string{}
	return pathsOf(those(sent, func(p place) bool {
		if p.Model().IsNull() {
			return false
		}
		name := value.TopLevel(p.Path)
		if _, scanned := renormalized[name]; !scanned {
			renormalized[name] = live.base.Renormalized(name)
		}
		isAltered := func(text string) bool {
			// SDKv2 normalises a value before we see it. That harms no text to speak of, but does harm binary data.
			if strings.ContainsRune(text, utf8.RuneError) || slices.Contains(renormalized[name], text) || c.isMaskIn(name, text) {
				return true
			}
			isASCII := utf8.RuneCountInString(text) == len(text)
			return p.IsInDocument() && !isASCII && slices.ContainsFunc(renormalized[name], func(whole string) bool { return strings.Contains(whole, text) })
		}
		key, _ := value.StepKey(p.Path[len(p.Path)-1])
		return isAltered(key) || anyText(p.Model(), isAltered)
	}))
}

func (r *Resource) isMaskIn(attribute, text string) bool {
	return slices.ContainsFunc(r.byName[Unreturned], func(verb *Verb) bool {
		return verb.isMask(cty.StringVal(text)) && slices.Contains(attributesOf(verb), attribute)
	})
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
