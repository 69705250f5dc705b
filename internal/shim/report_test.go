package shim

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/report"
	"github.com/tfshim/tfshim/internal/wire"
)

func TestTheKeysOfASensitiveMapAreInNoReportAndNoWarning(t *testing.T) {
	s := newStage(t, 5, "resource \"shop_thing\" {\n equivalent \"case\" { paths = [secrets] }\n ignore {\n paths = [secrets]\n keys = [\"their*\"]\n owner = \"others\"\n}\n}")
	file := filepath.Join(t.TempDir(), "report")
	s.Log = report.NewLog(file, "", report.Source{})
	with := func(name string, secrets ...string) cty.Value {
		entries := map[string]cty.Value{}
		for pair := range slices.Chunk(secrets, 2) {
			entries[pair[0]] = cty.StringVal(pair[1])
		}
		return thing(map[string]cty.Value{"name": cty.StringVal(name), "secrets": cty.MapVal(entries)})
	}
	prior, config := with("a", "our-customer", "x", "their-customer", "y"), with("b", "our-customer", "X")
	s.reply = func(got received) []byte {
		if got.rpc == wire.Read {
			return s.answer(wire.Read, `{"new_state": %s}`, dynamic(prior))
		}
		return s.answer(wire.Plan, `{"planned_state": %s}`, dynamic(ok(ok(s.protocol.DecodeRequest(wire.Plan, got.request, thingFields())).Planned.Value())))
	}
	reply := s.call(wire.Plan, s.changing(wire.Plan, prior, config, config, nil))
	s.assertSays(wire.Plan, reply, wire.Warning, "secrets")
	said := string(ok(os.ReadFile(file)))
	if !strings.Contains(said, `"paths":["secrets"]`) {
		t.Errorf("the report does not name the map: %s", said)
	}
	for _, d := range s.protocol.Diagnostics(wire.Plan, reply) {
		said += d.Detail
	}
	if strings.Contains(said, "customer") {
		t.Errorf("a key shows: %s", said)
	}
}
