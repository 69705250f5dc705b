package repair

import (
	"bytes"
	"crypto/rand"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// decoy is a key that no server holds. What a Read makes of it is what that Read makes of any key that is not there.
const decoy = "tfshim.invalid/absent"

// probe finds the keys that a provider leaves out of a Read unless state has them, by putting them in the state.
type probe struct {
	*call
	verbs []*rules.Verb
	// wanted is the plan or the configuration, whose new keys are asked for too.
	wanted   wire.Object
	sentinel cty.Value
	// doubtful are the keys, by map, that were put in and came back as the decoy did.
	doubtful map[[2]string]bool
}

// readForeign reads the resource as it is now, with the literal keys of verbs and the keys that wanted adds, and without
// any that the server lacks.
func (c *call) readForeign(verbs []*rules.Verb, state, wanted wire.Object) (wire.Object, []wire.Diagnostic) {
	p := probe{c, verbs, wanted, cty.StringVal("tfshim-" + rand.Text()), map[[2]string]bool{}}
	live, failures := p.read(state)
	if len(p.doubtful) > 0 && failures == nil {
		// The server may hold just that value, and asking for the key here may have kept the provider from showing it elsewhere.
		live, failures = p.read(state)
	}
	live, _ = c.keepWritten(live, state)
	return live, failures
}

func (p probe) read(state wire.Object) (wire.Object, []wire.Diagnostic) {
	seeded := state
	for name := range reaches(p.verbs, true) {
		if !bytes.Equal(state.Raw(name), p.wanted.Raw(name)) {
			seeded = p.editWhole(seeded, name, edit{beside: beside{source: p.wanted}, pairing: p.pairing(likely), at: p.seedAdded})
		}
	}
	seeded, _ = p.edit(seeded, edit{verbs: p.verbs, holders: true, atStop: p.seed})
	live, failures := p.readLive(seeded, p.request.Private)
	for name := range p.Schema {
		if raw := live.Raw(name); bytes.Contains(raw, []byte(decoy)) || bytes.Contains(raw, []byte(p.sentinel.AsString())) {
			live = p.editWhole(live, name, edit{beside: beside{source: seeded}, at: p.clean})
		}
	}
	return live, failures
}

// seedAdded walks state beside what is wanted. It leaves out dynamically typed values, which providers read whole.
func (p probe) seedAdded(site walk.Site) walk.Change {
	switch {
	case site.Declared == cty.DynamicPseudoType || !value.Filled(site.Source()):
		return walk.Change{}
	case !site.Declared.Equals(cty.Map(cty.String)):
		return site.Children(p.seedAdded)
	}
	entries, added := map[string]cty.Value{}, false
	maps.Copy(entries, value.Entries(site.Value))
	for key := range value.Entries(site.Source()) {
		if _, has := entries[key]; !has && !p.doubtful[[2]string{ruleName(site.Path), key}] {
			entries[key], added = p.sentinel, true
		}
	}
	if !added {
		return walk.Change{}
	}
	entries[decoy] = p.sentinel
	return site.Set(cty.MapVal(entries))
}

func (p probe) seed(site walk.Site, here stop) walk.Change {
	if site.Value == cty.NilVal || !site.Value.Type().Equals(cty.Map(cty.String)) {
		return here.Below(site)
	}
	entries := map[string]cty.Value{}
	maps.Copy(entries, value.Entries(site.Value))
	for _, verb := range here.verbs {
		for _, key := range verb.Keys {
			if _, has := entries[string(key)]; !has && key.IsLiteral() {
				entries[string(key)] = p.sentinel
			}
		}
	}
	asked := false
	for key := range entries {
		if slices.ContainsFunc(here.verbs, func(verb *rules.Verb) bool { return verb.AcceptsKey(key) }) {
			asked = true
			if p.doubtful[[2]string{ruleName(site.Path), key}] {
				delete(entries, key)
			}
		}
	}
	if !asked {
		return walk.Change{}
	}
	entries[decoy] = p.sentinel
	return site.Set(cty.MapVal(entries))
}

// clean walks the reply beside the state that was sent.
func (p probe) clean(site walk.Site) walk.Change {
	if !value.IsPrimitive(site.Value) || site.IsItem() {
		return site.Children(p.clean)
	}
	key, _ := value.StepKey(site.Path[len(site.Path)-1])
	if key == decoy || value.Same(site.Value, p.sentinel) {
		return site.Set(cty.NilVal)
	}
	if site.Source() != cty.NilVal && site.Holder.Value.Type().IsMapType() && value.Same(site.Value, value.At(site.Holder.Value, cty.IndexStringPath(decoy))) {
		p.doubtful[[2]string{ruleName(site.Holder.Path), key}] = true
		return site.Set(cty.NilVal)
	}
	return walk.Change{}
}
