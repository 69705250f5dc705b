package repair

import (
	"testing"

	"github.com/tfshim/tfshim/internal/wire"
)

func TestAnInvalidPlanIsRepaired(t *testing.T) {
	for _, test := range []struct {
		name, verbs, attribute, configured, planned string
		inState                                     bool
	}{
		{"a respelled value", `equivalent "case" { paths = [size] }`, "size", `"big"`, `"BIG"`, false},
		{"an empty block that is not configured", `empty_blocks { paths = [option] }`, "option", `[]`, `[{}]`, false},
		{"a server's default that is kept", `ignore { paths = [size] }`, "size", `null`, `"standard"`, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t, thing(), "")
			if test.inState {
				w.mustConverge(`{ name = "a", ` + test.attribute + " = " + test.planned + " }")
			}
			w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
				if request.RPC == wire.Plan {
					reply.State = w.object(w.setting(test.attribute, test.planned)(w.sent(reply.State)))
				}
				return reply, nil
			}
			config := `{ name = "b", ` + test.attribute + " = " + test.configured + " }"
			w.mustFail(config, "invalid plan")
			w.use(test.verbs)
			w.mustConverge(config)
			w.expect("the server", w.server, `{ name = "b", `+test.attribute+" = "+test.planned+" }")
		})
	}
}
