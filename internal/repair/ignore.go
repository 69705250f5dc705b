package repair

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Every step of ignore is one operation: at the places that a verb names and that are foreign, an object takes
// what another has there, which may be nothing. The steps differ in the two objects and in what foreign means.

// place is one value, key or item that an ignore names, in each object of the call.
type place struct {
	path                           cty.Path
	own, source                    cty.Value
	prior, config, planned         cty.Value
	evenIfConfigured, isWholeField bool
}

type taking struct {
	source  wire.Object
	foreign func(place) bool
	// configures is set when the subject is a configuration. What that leaves to the provider must stay so:
	// a computed map with only foreign keys in it would tell the provider to delete the others.
	configures bool
	// hides is set for a reply, in which a container that is emptied takes the source's spelling.
	hides bool
}

// take compares the subject with the prior state, the configuration and the plan of beside.
func (c *call) take(verb *rules.Verb, subject wire.Object, beside wire.Request, t taking) (wire.Object, []cty.Path) {
	foreign := func(site normalize.Site) bool {
		field, exact := c.Schema.At(site.Path)
		if t.configures && exact && (!field.Block && !field.Optional && !field.Required || field.Required && site.Others[0].IsNull()) {
			return false
		}
		return t.foreign(place{site.Path, site.Value, site.Others[0], site.Others[1], site.Others[2], site.Others[3], verb.EvenIfConfigured, exact})
	}
	mayGrow := func(site normalize.Site) bool { return !t.configures || !c.Schema.InComputed(site.Path) }
	at := func(site normalize.Site) normalize.Change {
		if verb.Where == nil {
			return c.takeValue(site, foreign)
		}
		if site.Value.IsNull() && !mayGrow(site) {
			return normalize.Change{}
		}
		return c.takeItems(verb.Where, site, foreign)
	}
	return c.try(subject, edit{
		verb: verb, keyed: verb.HasKeys(), copies: true,
		others: []wire.Object{t.source, beside.Prior, beside.Config, beside.Planned},
		Editor: normalize.Editor{At: at, Grow: mayGrow, Prune: t.hides},
	})
}

func (c *call) takeValue(site normalize.Site, foreign func(normalize.Site) bool) normalize.Change {
	source := site.Others[0]
	switch {
	case c.unset(site.Path, site.Value) && c.unset(site.Path, source) || !foreign(site):
		return normalize.Change{}
	case !source.IsKnown():
		return site.Set(cty.NilVal)
	case !source.IsWhollyKnown():
		return normalize.Change{}
	default:
		return site.Set(source)
	}
}

func (c *call) takeAll(subject wire.Object, beside wire.Request, t taking) wire.Object {
	for _, verb := range c.verbs(rules.Ignore) {
		var paths []cty.Path
		subject, paths = c.take(verb, subject, beside, t)
		c.note(Repair{Verb: verb, Paths: paths})
	}
	return subject
}

// hideForeign takes out of a Read what the state before it lacked. After an import that is nearly everything,
// and a plan then reads again for what is configured; even_if_configured never would, so it hides nothing there.
func (c *call) hideForeign(state wire.Object, imported bool) wire.Object {
	return c.takeAll(state, wire.Request{}, taking{source: c.request.Prior, hides: true, foreign: func(p place) bool {
		if p.evenIfConfigured {
			return !imported
		}
		return c.unset(p.path, p.source)
	}})
}

// keepPlannedForeign makes a result agree with the plan about what is foreign.
func (c *call) keepPlannedForeign(state wire.Object) wire.Object {
	return c.takeAll(state, c.request, taking{source: c.request.Planned, hides: true, foreign: func(p place) bool {
		switch {
		case !p.planned.IsKnown():
			return !p.isWholeField && c.unset(p.path, p.config) && c.unset(p.path, p.prior)
		case p.evenIfConfigured && !c.request.Prior.IsNull():
			return true
		default:
			return c.isForeign(p) || p.isWholeField && c.unset(p.path, p.config)
		}
	}})
}

// isForeign also looks at the plan. In a computed attribute such as tags_all nothing is configured, but a value
// that the plan changes came from the configuration all the same, and must be written.
func (c *call) isForeign(p place) bool {
	return c.unset(p.path, p.config) && (c.unset(p.path, p.planned) || value.CanBecome(p.planned, p.prior))
}

// configWithForeign adds the foreign values that state holds to the configuration, so that upstream plans to keep them.
// It does so in every plan: a first plan and a re-plan must agree about them.
func (c *call) configWithForeign() wire.Object {
	config := c.request.Config
	if c.request.Prior.IsNull() {
		return config
	}
	for _, verb := range c.verbs(rules.Ignore) {
		repair := Repair{Verb: verb}
		config, repair.Paths = c.take(verb, config, wire.Request{Config: config}, taking{source: c.request.Prior, configures: true, foreign: func(p place) bool {
			return p.evenIfConfigured || c.unset(p.path, p.config)
		}})
		if !verb.EvenIfConfigured {
			repair.Kept = repair.Paths
		}
		c.note(repair)
	}
	return config
}

// keepForeignInPlan is for what upstream works out by itself, where the configuration had no say.
func (c *call) keepForeignInPlan(planned wire.Object) wire.Object {
	if c.request.Prior.IsNull() {
		return planned
	}
	return c.takeAll(planned, wire.Request{Config: c.request.Config}, taking{source: c.request.Prior, foreign: func(p place) bool {
		return p.own.IsKnown() && (p.evenIfConfigured || c.unset(p.path, p.config) && c.unset(p.path, p.own))
	}})
}

// priorWithLiveValues is for a value that is configured and that state lacks, as after an import. It may be there and
// hidden, and planning against nothing could force a replacement.
func (c *call) priorWithLiveValues() (wire.Object, []wire.Diagnostic) {
	prior, beside := c.request.Prior, wire.Request{Config: c.request.Config}
	hidden := func(p place) bool {
		return !p.evenIfConfigured && c.unset(p.path, p.own) && p.config.IsKnown() && !c.unset(p.path, p.config)
	}
	verbs := slices.DeleteFunc(c.verbs(rules.Ignore), func(verb *rules.Verb) bool {
		_, paths := c.take(verb, prior, beside, taking{source: c.request.Config, foreign: hidden})
		return len(paths) == 0
	})
	if len(verbs) == 0 {
		return prior, nil
	}
	live, failures := c.readForeign(verbs, prior)
	if live.IsNull() {
		return prior, failures
	}
	return c.takeAll(prior, beside, taking{source: live, foreign: hidden}), nil
}

// resendForeign puts the live foreign values into an update, so that they survive a PUT or a replaced map.
func (c *call) resendForeign(request wire.Request) (wire.Request, []wire.Diagnostic) {
	verbs, beside := c.verbs(rules.Ignore), request
	if request.Prior.IsNull() || len(verbs) == 0 {
		return request, nil
	}
	var live wire.Object
	if resent := slices.DeleteFunc(slices.Clone(verbs), func(verb *rules.Verb) bool { return !verb.Resend }); len(resent) > 0 {
		var failures []wire.Diagnostic
		if live, failures = c.readForeign(resent, request.Prior); live.IsNull() {
			return request, append(failures, notApplied(resent[0], failures))
		}
	}
	foreign := func(p place) bool { return p.own.IsKnown() && (p.evenIfConfigured || c.isForeign(p)) }
	for _, verb := range verbs {
		t := taking{source: live, foreign: foreign}
		switch {
		case verb.Resend:
		case verb.EvenIfConfigured || !verb.HasKeys() && verb.Where == nil:
			t.source = beside.Prior
		default:
			// A server that merges keeps the keys and items that are left out, and those in state may be stale.
			t.source = beside.Config
		}
		var paths []cty.Path
		request.Prior, _ = c.take(verb, request.Prior, beside, t)
		request.Planned, paths = c.take(verb, request.Planned, beside, t)
		t.configures = true
		request.Config, _ = c.take(verb, request.Config, beside, t)
		c.note(Repair{Verb: verb, Paths: paths})
	}
	return request, nil
}

func notApplied(verb *rules.Verb, failures []wire.Diagnostic) wire.Diagnostic {
	cause := "failed"
	if len(failures) == 0 {
		cause = "did not find the resource"
	}
	return wire.Diagnostic{
		Severity: wire.Error, Summary: "tfshim did not apply this update",
		Detail: fmt.Sprintf("The rule ignore (%s) reads a resource before an update, so that the update does not delete values that others own. That Read %s, and nothing was changed.", verb.Origin, cause),
	}
}

// readForeign reads the resource as it is now. Some providers leave out of a Read the keys that state lacks, so each
// literal key is put in the state with a value that no server holds, and dropped if it comes back with it.
func (c *call) readForeign(verbs []*rules.Verb, state wire.Object) (wire.Object, []wire.Diagnostic) {
	sentinel := cty.StringVal("tfshim-" + rand.Text())
	for _, verb := range verbs {
		state, _ = c.try(state, edit{verb: verb, Editor: normalize.Editor{At: func(site normalize.Site) normalize.Change {
			return withLiteralKeys(site, verb.Keys, sentinel)
		}}})
	}
	live, failures := c.readLive(state, c.request.Private)
	for _, verb := range c.verbs(rules.Ignore) {
		live, _ = c.try(live, edit{verb: verb, keyed: verb.HasKeys(), Editor: normalize.Editor{At: func(site normalize.Site) normalize.Change {
			if value.Same(site.Value, sentinel) {
				return site.Set(cty.NilVal)
			}
			return normalize.Change{}
		}}})
	}
	return live, failures
}

func withLiteralKeys(site normalize.Site, keys []rules.Glob, v cty.Value) normalize.Change {
	if site.Value == cty.NilVal || !site.Value.Type().Equals(cty.Map(cty.String)) {
		return normalize.Change{}
	}
	entries := map[string]cty.Value{}
	for _, key := range keys {
		if key.IsLiteral() {
			entries[string(key)] = v
		}
	}
	if len(entries) == 0 {
		return normalize.Change{}
	}
	if value.Filled(site.Value) {
		maps.Copy(entries, site.Value.AsValueMap())
	}
	return site.Set(cty.MapVal(entries))
}
