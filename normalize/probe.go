package normalize

import (
	"bytes"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// decoy is a key that no server holds. What a Read makes of the decoy is what it makes of any key that is not there.
const decoy = "tfshim.invalid/absent"

// Probe is a Read for the object as it is now. Some providers leave a key out of a Read unless state has it, so the
// probe puts the keys that it looks for into the state, and takes those that the server lacks out of the reply.
// The zero Probe is not needed.
type Probe struct {
	// Verbs are those that need the live object.
	Verbs []*Verb
	// State is the state to send. Start sets it.
	State Object

	c *change
	// unseeded is the state without the keys. wanted is the plan or the configuration, whose new keys are looked for too.
	unseeded, wanted Object
	nonce            cty.Value
	// doubtful are the keys that came back from a first Read as the decoy did.
	doubtful []mapKey
}

type mapKey struct{ holder, key string }

func keyOf(holder cty.Path, key string) mapKey {
	return mapKey{value.PathName(value.WithoutItems(holder)), key}
}

func (c *change) probe(verbs []*Verb, state, wanted Object) Probe {
	return Probe{Verbs: verbs, c: c, unseeded: state, wanted: wanted}
}

// IsNeeded reports whether there is a Read to make.
func (p Probe) IsNeeded() bool { return len(p.Verbs) > 0 }

// Start seeds the state. nonce is the value for the keys, an ASCII text that no server holds.
func (p Probe) Start(nonce string) Probe {
	p.nonce = cty.StringVal(nonce)
	edited := slices.DeleteFunc(attributesOf(p.Verbs...), func(name string) bool { return p.unseeded.sameAttr(p.wanted, name) })
	beside := sight{views: views{walk.SentPrior: p.unseeded, walk.Proposed: p.wanted}, subject: walk.SentPrior, model: walk.Proposed, rigour: likely}
	seeded := p.c.editAttributes(beside, p.seedAdded, edited...)
	p.State = p.c.edit(edit{verbs: p.Verbs, holders: true, sight: sight{views: views{walk.SentPrior: seeded}, subject: walk.SentPrior}, atStop: p.seedNamed}).Object
	return p
}

// After takes the state in upstream's reply. It returns the live object, or else one more Read to make.
func (p Probe) After(read Object) (Object, Probe) {
	if read.IsNull() {
		return read, Probe{}
	}
	nonce := p.nonce.AsString()
	seeded := those(p.c.schema.Names(), func(name string) bool {
		return bytes.Contains(read.base.Raw(name), []byte(decoy)) || bytes.Contains(read.base.Raw(name), []byte(nonce))
	})
	var doubtful []mapKey
	var clean func(walk.Site) walk.Change
	clean = func(site walk.Site) walk.Change {
		if !value.IsPrimitive(site.Value) || site.IsItem() {
			return site.Children(clean)
		}
		switch key, _ := value.StepKey(site.Path[len(site.Path)-1]); {
		case key == decoy || value.Same(site.Value, p.nonce):
		case site.Model() != cty.NilVal && isLikeDecoy(site):
			doubtful = append(doubtful, keyOf(site.Holder.Path, key))
		default:
			return walk.Change{}
		}
		return site.Set(cty.NilVal)
	}
	live := p.c.editAttributes(replyBeside(read, view{walk.SentPrior, p.State}), clean, seeded...)
	if len(doubtful) > 0 && len(p.doubtful) == 0 {
		// The server may hold just that value, and asking for the key may have kept the provider from showing it elsewhere.
		p.doubtful = doubtful
		return Object{}, p.Start(nonce)
	}
	return p.c.completed(live, view{walk.SentPrior, p.unseeded}).Object, Probe{}
}

func isLikeDecoy(site walk.Site) bool {
	holder := site.Holder.Value
	return holder.Type().IsMapType() && value.Same(site.Value, value.At(holder, cty.IndexStringPath(decoy)))
}

// seedAdded puts in the keys that are wanted. It leaves out dynamically typed values, which providers read whole.
func (p Probe) seedAdded(site walk.Site) walk.Change {
	switch {
	case site.Declared == cty.DynamicPseudoType || !value.Filled(site.Model()):
		return walk.Change{}
	case !site.Declared.Equals(cty.Map(cty.String)):
		return site.Children(p.seedAdded)
	}
	entries, added := map[string]cty.Value{}, false
	maps.Copy(entries, value.Entries(site.Value))
	for key := range value.Entries(site.Model()) {
		if _, has := entries[key]; !has && !p.isDoubtful(site, key) {
			entries[key], added = p.nonce, true
		}
	}
	return p.withDecoyIf(added, site, entries)
}

// seedNamed puts in the literal keys of the verbs.
func (p Probe) seedNamed(site walk.Site, here stop) walk.Change {
	if site.Value == cty.NilVal || !site.Value.Type().Equals(cty.Map(cty.String)) {
		return here.Below(site)
	}
	entries := map[string]cty.Value{}
	maps.Copy(entries, value.Entries(site.Value))
	for _, verb := range here.verbs {
		for _, key := range verb.Keys {
			if _, has := entries[string(key)]; !has && key.IsLiteral() {
				entries[string(key)] = p.nonce
			}
		}
	}
	asked := false
	for key := range entries {
		if slices.ContainsFunc(here.verbs, func(verb *Verb) bool { return verb.AcceptsKey(key) }) {
			if asked = true; p.isDoubtful(site, key) {
				delete(entries, key)
			}
		}
	}
	return p.withDecoyIf(asked, site, entries)
}

func (p Probe) isDoubtful(holder walk.Site, key string) bool {
	return len(p.doubtful) > 0 && slices.Contains(p.doubtful, keyOf(holder.Path, key))
}

func (p Probe) withDecoyIf(asked bool, site walk.Site, entries map[string]cty.Value) walk.Change {
	if !asked {
		return walk.Change{}
	}
	entries[decoy] = p.nonce
	return site.Set(cty.MapVal(entries))
}
