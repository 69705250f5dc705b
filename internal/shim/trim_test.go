package shim

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfshim/tfshim/internal/trim"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/internal/workdir"
)

// newTrimmingStage is for a command whose configuration uses only shop_thing.
func newTrimmingStage(t *testing.T, version int) *stage {
	s, dir := newStage(t, version, ""), t.TempDir()
	ok(0, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`resource "shop_thing" "a" {}`), 0o600))
	command := trim.Command{Subcommand: "validate", Project: workdir.NewProject(dir, "")}
	s.Trimming = Trimming{&trim.Decision{File: filepath.Join(dir, "decision"), Command: command}, io.Discard}
	return s
}

func TestOnlyUnusedResourcesAndDataSourcesAreEmptied(t *testing.T) {
	const (
		whole = `{"version": 3, "block": {"description": "Whole.", "attributes": [{"name": "id", "computed": true}]}}`
		empty = `{"version": 3, "block": {}}`
		reply = `{"provider": %[1]s, "provider_meta": %[1]s, "server_capabilities": {"plan_destroy": true},
			"resource_schemas": {"shop_thing": %[1]s, "shop_other": %[2]s}, "data_source_schemas": {"shop_thing": %[1]s, "shop_list": %[2]s},
			"ephemeral_resource_schemas": {"shop_other": %[1]s}, "list_resource_schemas": {"shop_other": %[1]s},
			"action_schemas": {"shop_other": {"schema": %[1]s}}, "functions": {"shop_other": {"summary": "Whole."}}}`
	)
	bothProtocols(t, func(t *testing.T, version int) {
		s := newTrimmingStage(t, version)
		s.describes = s.answer(wire.GetSchema, reply, whole, whole)
		s.assertSame(s.method(wire.GetSchema).Output(), s.call(wire.GetSchema, nil), s.answer(wire.GetSchema, reply, whole, empty))
	})
}

func TestACallForATrimmedTypeNeverReachesUpstream(t *testing.T) {
	type call struct {
		rpc     wire.RPC
		request string
	}
	calls := []call{
		{"MoveResourceState", `{"source_type_name": %q, "target_type_name": "shop_thing"}`},
		{"MoveResourceState", `{"source_type_name": "shop_thing", "target_type_name": %q}`},
	}
	for _, rpc := range []wire.RPC{
		wire.ValidateResource, wire.Upgrade, "UpgradeResourceIdentity", wire.Read, wire.Plan, wire.Apply, "ImportResourceState",
		"GenerateResourceConfig", wire.ValidateData, wire.ReadData,
	} {
		calls = append(calls, call{rpc, `{"type_name": %q}`})
	}
	bothProtocols(t, func(t *testing.T, version int) {
		s := newTrimmingStage(t, version)
		s.call(wire.GetSchema, nil)
		for _, c := range calls {
			before := len(s.received(c.rpc))
			s.assertSays(c.rpc, s.call(c.rpc, s.question(c.rpc, c.request, "shop_other")), wire.Error, "Run the command again")
			s.call(c.rpc, s.question(c.rpc, c.request, "shop_thing"))
			if got := len(s.received(c.rpc)) - before; got != 1 {
				t.Errorf("upstream got %d calls of %s, and should get only the call for the type in use", got, c.rpc)
			}
		}
	})
}

func TestAnImportedObjectOfATrimmedTypeNeverReachesCore(t *testing.T) {
	const rpc = "ImportResourceState"
	bothProtocols(t, func(t *testing.T, version int) {
		s := newTrimmingStage(t, version)
		s.reply = func(received) []byte {
			return s.answer(rpc, `{"imported_resources": [{"type_name": "shop_thing"}, {"type_name": "shop_other"}]}`)
		}
		s.call(wire.GetSchema, nil)
		s.assertSays(rpc, s.call(rpc, s.question(rpc, `{"type_name": "shop_thing"}`)), wire.Error, "shop_other")
	})
}
