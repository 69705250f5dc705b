package model

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/wire"
)

// In a replacement, core saves one plan: that of the create half. So a delete that comes first carries its private data.
// One that comes last is of a deposed object, which core plans during the apply.

func (c *core) deleteThenCreate(plan answer, config cty.Value) *failure {
	if failure := c.write(c.null(), c.null(), plan.private); failure != nil {
		return failure
	}
	return c.apply(plan, config, true)
}

// createThenDelete is create_before_destroy. If the create leaves no object in state, core takes the old one back.
func (c *core) createThenDelete(plan answer, config cty.Value) *failure {
	old := c.instance
	c.instance = instance{state: c.null()}
	c.server.depose()
	if failure := c.apply(plan, config, true); failure != nil {
		if c.state.IsNull() {
			c.instance = old
		}
		if c.server.object == nil {
			c.server.reinstate()
		}
		return failure
	}
	created := c.instance
	defer func() { c.instance = created }()
	c.instance = old
	return c.destroy()
}

func (c *core) destroy() *failure {
	plan := c.call(wire.Plan, c.instance, c.null(), c.null())
	if plan.failure != nil {
		return plan.failure
	}
	return c.write(c.null(), c.null(), plan.private)
}

// attributePaths converts the paths that force a replacement, which all name a top-level attribute.
func attributePaths(paths []*tftypes.AttributePath) []cty.Path {
	var converted []cty.Path
	for _, path := range paths {
		converted = append(converted, cty.GetAttrPath(string(path.Steps()[0].(tftypes.AttributeName))))
	}
	return converted
}
