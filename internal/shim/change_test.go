package shim

import (
	"bytes"
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfshim/tfshim/internal/wire"
)

const (
	anyRule      = "resource \"shop_thing\" {\n equivalent \"case\" { paths = [name] }\n}"
	computedRule = "resource \"shop_thing\" {\n computed {\n paths = [id]\n on = \"change\"\n}\n}"
)

func TestAWhollyUnknownPlanPassesThrough(t *testing.T) {
	bothProtocols(t, func(t *testing.T, version int) {
		for _, deferral := range []string{"", `, "deferred": {"reason": "PROVIDER_CONFIG_UNKNOWN"}`} {
			for _, block := range []string{"", computedRule} {
				s, config := newStage(t, version, block), named(cty.StringVal("a"))
				planned := s.answer(wire.Plan, `{"planned_state": %s%s}`, dynamic(cty.UnknownVal(config.Type())), deferral)
				s.reply = func(received) []byte { return planned }
				if got := s.call(wire.Plan, s.changing(wire.Plan, nothing(), config, config, nil)); !bytes.Equal(got, planned) {
					t.Errorf("with %q and %q, core got %q", deferral, block, got)
				}
			}
		}
	})
}

func TestTheFirstPlansEnvelopeNeverReachesUpstream(t *testing.T) {
	const plannedPrivate = 9
	replan := func(request, private []byte) []byte {
		if len(private) == 0 {
			return request
		}
		return protowire.AppendBytes(protowire.AppendTag(slices.Clone(request), plannedPrivate, protowire.BytesType), private)
	}
	for _, own := range [][]byte{[]byte(`{"own":1}`), nil} {
		s, config := newStage(t, 6, computedRule), named(cty.StringVal("a"))
		s.reply = func(received) []byte {
			return s.answer(wire.Plan, `{"planned_state": %s, "planned_private": %q}`, dynamic(made(cty.StringVal("1"), "a")), inBase64(own))
		}
		request := s.changing(wire.Plan, nothing(), config, config, nil)
		sealed := ok(s.protocol.DecodeReply(wire.Plan, s.call(wire.Plan, request), thingFields())).Private
		if bytes.Equal(sealed, own) {
			t.Fatal("the first plan has no envelope")
		}
		for _, otherRules := range []string{"", anyRule} {
			later := newStage(t, 6, otherRules)
			later.assertSays(wire.Plan, later.call(wire.Plan, replan(request, sealed)), wire.Error, "The rules have changed")
			if plans := later.received(wire.Plan); len(plans) > 0 {
				t.Errorf("under %q, upstream was asked for a plan", otherRules)
			}
		}
		for _, later := range []*stage{s, newStage(t, 6, "# A comment is no change.\n"+computedRule)} {
			later.reply = s.reply
			for _, private := range [][]byte{sealed, own} {
				later.call(wire.Plan, replan(request, private))
				plans := later.received(wire.Plan)
				later.assertSame(s.method(wire.Plan).Input(), plans[len(plans)-1].request, replan(request, own))
			}
			later.assertSays(wire.Plan, later.call(wire.Plan, replan(request, sealed[:len(sealed)-1])), wire.Error, "damaged")
		}
	}
}
