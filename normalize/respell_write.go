package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// A server that tracks owners compares texts. Once another manager has respelled a value, a write of the user's spelling
// is a change to that manager's value, and so a conflict. These steps send the server's spelling of each value that
// the plan leaves alone.

// ProbeForSpellings looks for the server's spellings. The Probe before a write finds them too, where that is needed.
func (a Applying) ProbeForSpellings() Probe {
	return a.c.probe(a.contestable(), a.sent.Prior, a.sent.Prior)
}

// contestable returns the spellings that reach a value which an update sends to a server that tracks owners.
func (a Applying) contestable() []*Verb {
	c := a.c
	if c.creates() || !c.has(Merged) {
		return nil
	}
	tracked := attributesOf(c.byName[Merged]...)
	return those(c.Verbs(Document, Equivalent), func(verb *Verb) bool {
		isTracked := slices.ContainsFunc(attributesOf(verb), func(name string) bool { return slices.Contains(tracked, name) })
		return isTracked && slices.ContainsFunc(valuesAt(verb, a.sent.Prior), func(v cty.Value) bool { return !value.OnlyZeros(v) })
	})
}

// InServersSpellings returns the write with the live spelling of each value that the plan leaves alone. live may be null.
func (a Applying) InServersSpellings(write Request, live Object) Request {
	verbs := a.contestable()
	if len(verbs) == 0 || live.IsNull() {
		return write
	}
	respelt := a.c.respellReply(write.Proposed, view{walk.Live, live}).Object
	var yield func(walk.Site) walk.Change
	yield = func(site walk.Site) walk.Change {
		switch theirs := site.Model(); {
		case site.IsInDocument() || value.IsOmitted(site.Value) || value.IsOmitted(theirs):
			// A document is one string to the server, and an empty value is no value there.
			return walk.Change{}
		case !value.IsKeyed(theirs) && value.Same(site.Of(walk.Result), theirs) && value.Same(site.Shown(), site.Prior()):
			return site.Set(theirs)
		default:
			return site.Children(yield)
		}
	}
	all := views{walk.Written: write.Proposed, walk.Live: live, walk.Result: respelt, walk.Shown: a.c.Proposed, walk.Prior: a.c.Prior}
	done := a.c.edit(edit{verbs: verbs, sight: sight{views: all, subject: walk.Written, model: walk.Live, rigour: likely}, at: yield})
	write.Proposed, write.Repairs = done.Object, slices.Concat(write.Repairs, done.Repairs)
	return write
}
