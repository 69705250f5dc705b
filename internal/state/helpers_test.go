package state

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/lab/must"
	"github.com/tfshim/tfshim/internal/schema"
)

const acme = "registry.terraform.io/acme/acme"

// provider has the same types as resources and as data sources.
type provider map[string]schema.Object

func (p provider) Types(schema.Kind) []string { return []string{"acme_thing", "kubernetes_manifest"} }

func (p provider) Type(_ schema.Kind, name string) (schema.Object, error) { return p[name], nil }

func acmeSchemas() provider {
	text := func() *schema.Field { return &schema.Field{Type: cty.String, Optional: true} }
	return provider{
		"acme_thing": {
			"id":        {Type: cty.String, Computed: true},
			"result":    {Type: cty.String, Computed: true},
			"self_link": {Type: cty.String, Computed: true},
			"password":  {Type: cty.String, Optional: true, Sensitive: true},
			"tags":      {Type: cty.Map(cty.String), Optional: true},
			"tokens":    {Type: cty.Map(cty.String), Optional: true, Sensitive: true},
			"metadata":  schema.NestedBlock(schema.List, schema.Object{"name": text(), "namespace": text()}),
			"name":      text(), "size": text(), "note": text(),
		},
		"kubernetes_manifest": {
			"manifest": {Type: cty.DynamicPseudoType, Required: true},
			"object":   {Type: cty.DynamicPseudoType, Optional: true, Computed: true},
		},
	}
}

// resource returns a resource block as state has it. Each instance is the inside of a JSON object.
func resource(address string, instances ...string) string {
	parts := strings.Split(address, ".")
	last, mode := len(parts)-1, "managed"
	module := strings.Join(parts[:last-1], ".")
	if outer, isData := strings.CutSuffix(module, "data"); isData {
		module, mode = strings.TrimSuffix(outer, "."), "data"
	}
	return fmt.Sprintf(`{"module": %q, "mode": %q, "type": %q, "name": %q, "provider": %q, "instances": [{%s}]}`,
		module, mode, parts[last-1], parts[last], `provider["`+acme+`"].west`, strings.Join(instances, "}, {"))
}

// stateOf parses a state. outputs is the inside of a JSON object.
func stateOf(t *testing.T, outputs string, resources ...string) State {
	t.Helper()
	s, err := Parse(fmt.Appendf(nil, `{"version": 4, "outputs": {%s}, "resources": [%s]}`, outputs, strings.Join(resources, ", ")))
	must.Succeed(t, err)
	return s
}

func addressesOf(instances []Instance) string {
	var addresses []string
	for _, instance := range instances {
		addresses = append(addresses, instance.Address)
	}
	return strings.Join(addresses, " ")
}
