package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
)

// identifiedBy returns the rule that gives the object's id, or nil. The choice must not depend on the order of rules.
func (c *call) identifiedBy() *rules.Rule {
	giving := slices.DeleteFunc(slices.Clone(c.matched), func(rule *rules.Rule) bool { return rule.ID == nil })
	if len(giving) == 0 || c.Schema[rules.IDAttribute] == nil {
		return nil
	}
	return slices.MinFunc(giving, func(a, b *rules.Rule) int { return strings.Compare(a.ID.Text, b.ID.Text) })
}

// readBeforeCreate returns what a create is about to write over, or a null object if there is nothing.
func (c *call) readBeforeCreate(verbs []*rules.Verb, planned wire.Object) (wire.Object, []wire.Diagnostic) {
	rule, state := c.identifiedBy(), c.withoutUnknowns(planned)
	id, ok := rule.ID.ID(c.part(state, rule.ID.Names).AsValueMap())
	if !ok {
		return wire.Object{}, []wire.Diagnostic{notSent(fmt.Sprintf(
			"The id of the rule at %s reads a value that this resource does not set, so tfshim cannot look for values that others own before the create. Nothing was changed.", rule.Origin))}
	}
	live, failures := c.readForeign(verbs, c.with(state, rules.IDAttribute, id), state)
	if failures != nil {
		return live, append(failures, notApplied(verbs[0], failures))
	}
	return live, nil
}
