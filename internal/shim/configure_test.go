package shim

import (
	"errors"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/tfshim/tfshim/internal/wire"
)

func TestTheGuardBlockIsCoresAlone(t *testing.T) {
	own := dynamic(cty.ObjectVal(map[string]cty.Value{"host": cty.UnknownVal(cty.String)}))
	bothProtocols(t, func(t *testing.T, version int) {
		for _, argument := range []cty.Value{cty.ListValEmpty(cty.EmptyObject), cty.NullVal(cty.List(cty.EmptyObject))} {
			s := newStage(t, version, "")
			s.GuardBlock = "tfshim"
			cores := dynamic(cty.ObjectVal(map[string]cty.Value{"host": cty.UnknownVal(cty.String), "tfshim": argument}))
			s.reply = func(got received) []byte {
				if got.rpc == wire.ValidateProvider && version == 5 {
					return s.answer(got.rpc, `{"prepared_config": %s}`, own)
				}
				return nil
			}
			for _, rpc := range []wire.RPC{wire.ValidateProvider, wire.Configure} {
				reply := s.call(rpc, s.question(rpc, `{"config": %s}`, cores))
				s.assertSame(s.method(rpc).Input(), s.received(rpc)[0].request, s.question(rpc, `{"config": %s}`, own))
				if rpc == wire.ValidateProvider && version == 5 {
					s.assertSame(s.method(rpc).Output(), reply, s.answer(rpc, `{"prepared_config": %s}`, cores))
				}
			}
		}
	})
}

func TestTheGuardBlockIsInTheSchemaWhateverTheRules(t *testing.T) {
	bothProtocols(t, func(t *testing.T, version int) {
		broken := newStage(t, version, "")
		broken.Mistakes = errors.New("the rules cannot be read")
		for _, s := range []*stage{newStage(t, version, ""), newStage(t, version, anyRule), broken} {
			s.GuardBlock = "tfshim"
			got := strings.Join(strings.Fields(protojson.Format(decode(s.method(wire.GetSchema).Output(), s.call(wire.GetSchema, nil)))), "")
			want := `"optional":true}],"blockTypes":[{"typeName":"tfshim","block":{},"nesting":"LIST"}]}},"resourceSchemas"`
			if !strings.Contains(got, want) {
				t.Errorf("the schema is %s", got)
			}
		}
	})
}
