package contract_test

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/lab/generate"
	"github.com/tfshim/tfshim/internal/lab/script"
	"github.com/tfshim/tfshim/internal/schema"
)

// A trial is one resource, of a type of its own, and its provider's replies.
type trial struct {
	seed   uint64
	schema schema.Object
	// body is the resource's HCL, which a delete does not use.
	body   string
	delete bool
	// state is null on create.
	state                cty.Value
	plan, replan, result contract.Reply
}

func newTrial(seed uint64) *trial {
	g := generate.New(seed)
	s := g.Schema()
	change, null := g.Change(s), cty.NullVal(s.Type())
	c := &trial{seed: seed, schema: s, body: change.HCL, state: change.Prior}
	c.plan.State, c.replan.State, c.result.State = change.Plan, change.Replan, change.Result
	// The flag would let an unknown map of blocks through to a check that panics on it.
	c.plan.Legacy = g.Chance(20) && !holds(s, func(f *schema.Field) bool { return f.Block && f.Nesting == schema.Map })
	c.replan.Legacy, c.result.Legacy = c.plan.Legacy, c.plan.Legacy

	for _, reply := range []*contract.Reply{&c.plan, &c.replan, &c.result} {
		if mutated := g.Mutate(s, reply.State); g.Chance(38) && !crashesCore(s, mutated) {
			reply.State = mutated
		}
	}
	if g.Chance(2) {
		c.result.State = null
	}
	if g.Chance(15) {
		c.plan.RequiresReplace = []cty.Path{g.Path(g.Mutate(s, change.Result))}
	}
	c.replan.RequiresReplace = c.plan.RequiresReplace
	if g.Chance(5) {
		c.replan.RequiresReplace = []cty.Path{g.Path(change.Result)}
	}
	switch {
	case g.Chance(40):
		c.state = null
	case g.Chance(4):
		c.delete, c.result.State = true, null
		if g.Chance(40) {
			c.result.State = change.Prior
		}
	}
	return c
}

// crashesCore reports whether a reply has a shape that can make core panic, which would end the other cases too.
func crashesCore(s schema.Object, object cty.Value) bool {
	if object.IsNull() || !object.IsKnown() {
		return false
	}
	for name, field := range s {
		value := object.GetAttr(name)
		switch {
		case field.Nesting == schema.Map && field.Type == cty.DynamicPseudoType && value.IsNull():
			return true
		case field.Nesting == "" || value.IsNull() || !value.IsKnown():
		case field.Nesting == schema.Single || field.Nesting == schema.Group:
			if crashesCore(field.Fields, value) {
				return true
			}
		default:
			// Terraform makes an unknown item of a result null, and then looks in it for sensitive attributes.
			sensitive := holds(field.Fields, func(f *schema.Field) bool { return f.Sensitive })
			for _, item := range value.Elements() {
				if !field.Block && (item.IsNull() || !item.IsKnown() && sensitive) || crashesCore(field.Fields, item) {
					return true
				}
			}
		}
	}
	return false
}

func holds(s schema.Object, fits func(*schema.Field) bool) bool {
	for _, field := range s {
		if fits(field) || holds(field.Fields, fits) {
			return true
		}
	}
	return false
}

func (c *trial) typeName() string {
	return fmt.Sprintf("scripted_seed%d", c.seed)
}

// script returns the provider's part in a command, where plan is its reply to Plan.
func (c *trial) script(t *testing.T, plan contract.Reply) script.Resource {
	resource := script.Resource{
		Schema:  c.schema,
		State:   c.encode(t, c.state),
		Plan:    c.encode(t, plan.State),
		Result:  c.encode(t, c.result.State),
		Deleted: c.encode(t, cty.NullVal(c.schema.Type())),
		Legacy:  plan.Legacy,
	}
	if c.delete {
		resource.Deleted = resource.Result
	}
	for _, path := range plan.RequiresReplace {
		resource.RequiresReplace = append(resource.RequiresReplace, scriptSteps(path))
	}
	return resource
}

func scriptSteps(path cty.Path) []script.Step {
	steps := make([]script.Step, len(path))
	for i, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			steps[i].Attribute = step.Name
		case cty.IndexStep:
			if step.Key.Type() == cty.String {
				steps[i].Key = step.Key.AsString()
			} else {
				index, _ := step.Key.AsBigFloat().Int64()
				steps[i].Index = int(index)
			}
		}
	}
	return steps
}

func (c *trial) encode(t *testing.T, value cty.Value) []byte {
	encoded, err := msgpack.Marshal(value, c.schema.Type())
	if err != nil {
		t.Fatalf("seed %d: %v", c.seed, err)
	}
	return encoded
}

func (c *trial) decode(t *testing.T, encoded []byte) cty.Value {
	decoded, err := msgpack.Unmarshal(encoded, c.schema.Type())
	if err != nil {
		t.Fatalf("seed %d: %v", c.seed, err)
	}
	return decoded
}

// received returns a reply as core decodes it.
func (c *trial) received(t *testing.T, reply contract.Reply) contract.Reply {
	reply.State = c.decode(t, c.encode(t, reply.State))
	return reply
}

func (c *trial) String() string {
	return fmt.Sprintf("%sstate:  %#v\nplan:   %#v\nreplan: %#v\nresult: %#v", c.body, c.state, c.plan, c.replan, c.result)
}
