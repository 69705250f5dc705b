package repair

import (
	"bytes"
	"context"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

func TestAPostponedEnvelopeHoldsNoWriteOnlyValue(t *testing.T) {
	password := &schema.Field{Type: cty.String, Optional: true, WriteOnly: true}
	fields := schema.Object{
		"name":     {Type: cty.String, Required: true},
		"password": password,
		"user":     schema.NestedBlock(schema.List, schema.Object{"password": password}),
	}
	secret := cty.StringVal("hunter2")
	config, configErr := wire.NewObject(fields, cty.ObjectVal(map[string]cty.Value{
		"name": cty.StringVal("db"), "password": secret, "user": cty.ListVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"password": secret})}),
	}))
	file, rulesErr := rules.Parse(rules.FileName, []byte(`provider "acme/shop" {
		resource "shop_db" {
			postpone {
				message = "Not yet"
				on      = "create"
			}
		}
	}`))
	if configErr != nil || rulesErr != nil {
		t.Fatal(configErr, rulesErr)
	}
	outcome, serveErr := Resource{
		Schema: fields, Rules: file.Select("registry.terraform.io/acme/shop", "").For(schema.Resource, "shop_db", fields),
		Upstream: func(context.Context, wire.Request) (wire.Reply, error) {
			return wire.Reply{Diagnostics: []wire.Diagnostic{{Severity: wire.Error, Summary: "Not yet"}}}, nil
		},
	}.Serve(t.Context(), wire.Request{RPC: wire.Plan, Type: "shop_db", Config: config, Planned: config})
	envelope, openErr := wire.OpenEnvelope(outcome.Reply.Private)
	if serveErr != nil || openErr != nil || !bytes.Equal(envelope.Config["name"], config.Raw("name")) {
		t.Fatalf("the envelope is %+v: %v, %v", envelope, serveErr, openErr)
	}
	for _, attributes := range []map[string][]byte{envelope.Config, envelope.Shown, envelope.Planned} {
		for name, raw := range attributes {
			if bytes.Contains(raw, []byte(secret.AsString())) {
				t.Errorf("the envelope holds the password in %s", name)
			}
		}
	}
}
