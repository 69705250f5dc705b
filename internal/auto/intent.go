package auto

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// intent is what the user asked of one Apply. A computed attribute may repeat a configured one, as object does manifest
// and tags_all does tags, and no schema says so. So whatever looks like such a repeat counts as configured.
type intent struct {
	call
	// inner holds each configured place, without its top-level attribute.
	inner map[string]bool
	// named holds each configured primitive under its own name, and texts under none. Both have those of the provider's block too.
	named map[leaf]bool
	texts map[string]bool
	// surplus counts how many more times the prior state has a primitive than the plan has.
	surplus map[leaf]int
}

// leaf is a primitive as text, with a name for where it is.
type leaf struct{ place, text string }

func (c call) intent() intent {
	names := c.Schema.Names()
	in := intent{call: c, inner: map[string]bool{}, named: map[leaf]bool{}, texts: map[string]bool{}, surplus: map[leaf]int{}}
	noteText := func(keys []string, v cty.Value) {
		if value.IsPrimitive(v) {
			in.named[leaf{keys[len(keys)-1], textOf(v)}], in.texts[textOf(v)] = true, true
		}
	}
	eachValue(nil, c.providerConfig(), noteText)
	eachValue(nil, part(c.request.Config, names), func(keys []string, v cty.Value) {
		if len(keys) > 1 {
			in.inner[joined(keys[1:])] = true
		}
		noteText(keys, v)
	})
	count := func(object cty.Value, step int) {
		eachValue(nil, object, func(keys []string, v cty.Value) {
			if value.IsPrimitive(v) {
				in.surplus[leaf{joined(keys), textOf(v)}] += step
			}
		})
	}
	count(part(c.request.Prior, names), 1)
	count(part(c.request.Planned, names), -1)
	return in
}

// providerConfig holds what the user sets for every resource, such as default_tags. It panics as part does.
func (c call) providerConfig() cty.Value {
	if c.ProviderConfig == nil {
		return cty.EmptyObjectVal
	}
	config, err := c.ProviderConfig()
	if err != nil {
		panic(err)
	}
	return config
}

// isSilentOn reports whether the user asked for nothing at a place where the result differs from its model, the plan.
// Another id is another object.
func (in intent) isSilentOn(site walk.Site) bool {
	mayBeLost := in.configures(site) || in.removes(site) || in.dropsKey(site)
	return !isID(site.Path) && !mayBeLost
}

// dropsKey reports whether the result lacks a planned key of a map of texts. A provider may take its default tags from
// variables of the environment, which no configuration shows.
func (in intent) dropsKey(site walk.Site) bool {
	field, _ := in.Schema.At(site.Path)
	return field.Type.Equals(cty.Map(cty.String)) && site.Value.IsNull() && !value.IsOmitted(site.Model())
}

// isOnlyRespelled reports whether the result has, at a place, just another spelling of the plan's nothing.
func (in intent) isOnlyRespelled(site walk.Site) bool {
	kind := in.blankKind(site)
	return kind == value.Omitted || kind == value.Zero && in.isSilentOn(site)
}

func (in intent) configures(site walk.Site) bool {
	keys, config := keysOf(site.Path), site.Config()
	hasNoBlocks := in.isBlock(site.Path) && value.BlockCount(config) == 0
	switch {
	case !config.IsNull() && !hasNoBlocks:
		return true
	case len(keys) > 1 && in.Schema.InComputed(site.Path) && in.inner[joined(keys[1:])]:
		return true
	}
	isNew := !value.Same(site.Prior(), site.Model())
	return hasPrimitive(keys, site.Model(), func(keys []string, text string) bool {
		return in.named[leaf{keys[len(keys)-1], text}] || isNew && in.texts[text]
	})
}

// removes reports whether the plan takes a value away at a site, or shows a change there that did not happen.
// It counts values too, since the site's item may have been paired with another item of the prior state.
func (in intent) removes(site walk.Site) bool {
	if in.request.Prior.IsNull() {
		return false
	}
	prior := site.Prior()
	wasSet := in.isSettable(site.Path) && !value.IsOmitted(prior) || value.IsZero(prior)
	if !value.Same(prior, site.Model()) && (wasSet || value.Same(prior, site.Value)) {
		return true
	}
	return hasPrimitive(keysOf(site.Path), site.Value, func(keys []string, text string) bool { return in.surplus[leaf{joined(keys), text}] > 0 })
}

// eachValue visits v and all that is in it, but no null. The keys that lead to a value leave out the items of lists and sets.
func eachValue(keys []string, v cty.Value, visit func(keys []string, v cty.Value)) {
	if v.IsNull() {
		return
	}
	visit(keys, v)
	for key, entry := range value.Entries(v) {
		eachValue(append(slices.Clip(keys), key), entry, visit)
	}
	for _, item := range value.Items(v) {
		eachValue(keys, item, visit)
	}
}

func hasPrimitive(keys []string, v cty.Value, test func(keys []string, text string) bool) bool {
	found := false
	eachValue(keys, v, func(keys []string, v cty.Value) { found = found || value.IsPrimitive(v) && test(keys, textOf(v)) })
	return found
}

func keysOf(path cty.Path) []string {
	var keys []string
	for _, step := range value.WithoutItems(path) {
		key, _ := value.StepKey(step)
		keys = append(keys, key)
	}
	return keys
}

func joined(keys []string) string { return strings.Join(keys, "\x00") }

// textOf is the same for 80 and "80", since a provider converts what it repeats.
func textOf(primitive cty.Value) string {
	text, _ := convert.Convert(primitive, cty.String)
	return text.AsString()
}
