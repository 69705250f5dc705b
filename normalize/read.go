package normalize

import "github.com/tfshim/tfshim/internal/walk"

// Refreshed repairs a state that says how the resource is now: the reply to a Read, or to a delete that failed.
func (r *Resource) Refreshed(prior, read Object) Result {
	c, earlier := &change{r, Change{Prior: prior}, UnknownDialect}, view{walk.Prior, prior}
	done := c.run(received, step{state: read}).Result
	done.add(c.hideInRead(done.Object))
	done.add(c.completed(done.Object, earlier))
	// An item with a new key has no spelling in state yet. With another item's, it would pass for one that the user has written.
	done.add(c.respell(respelling{sight: likelyBeside(done.Object, earlier)}))
	done.add(c.keepLayoutAroundForeign(done.Object))
	return done
}

// completed puts into a reply what the API does not return.
func (c *change) completed(state Object, earlier view) edited {
	done := c.run(refilled, step{state: state, earlier: earlier})
	done.add(c.run(replied, step{state: done.Object, earlier: earlier}))
	return done
}

// agreeingWith returns a reply without the differences from an earlier object that unreturned and the spellings excuse.
func (c *change) agreeingWith(state Object, earlier view) Object {
	return c.respellReply(c.completed(state, earlier).Object, earlier).Object
}

// replyBeside returns the sight of a reply that takes from another object, in an edit that changes no meaning.
func replyBeside(state Object, other view) sight {
	return sight{views: views{walk.Result: state}.with(other), subject: walk.Result, model: other.name}
}

// likelyBeside is replyBeside for an edit that must not cross between items whose keys differ.
func likelyBeside(state Object, other view) sight {
	s := replyBeside(state, other)
	s.rigour = likely
	return s
}

// besidePrior is replyBeside with the prior state, and pairs no item by its position.
func (c *change) besidePrior(state Object) sight {
	s := replyBeside(state, view{walk.Prior, c.Prior})
	s.rigour = certain
	return s
}
