package shim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfshim/tfshim/internal/brief"
	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rehearsal"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

const pathsInAlarm = 20

// rehearse returns the alarm for a plan that core will reject during the apply. It leaves the plan as it is.
func (x *exchange) rehearse(encoded, answer proxy.Message) (alarm []wire.Diagnostic) {
	// A process that has applied something makes only re-plans, and core judges those itself.
	if x.Rehearsal == 0 || x.rpc != wire.Plan || x.applying.Load() {
		return nil
	}
	aside(func() {
		head := x.protocol.Peek(x.rpc, encoded)
		resource, request, reply, err := x.decoded(head.Type, encoded, answer)
		if err != nil || head.FirstPlanEnveloped {
			return
		}
		var last trace.Rehearsed
		violations := x.rehearsal(resource, request, &last).Rehearse(request, reply, x.Rehearsal == wire.Warning)
		if len(violations) == 0 {
			return
		}
		alarm = append(alarm, x.alarm(resource.Schema, request.Type, violations))
		if last.Request != nil {
			x.record.Rehearsed = []trace.Rehearsed{last}
		}
	})
	return alarm
}

// rehearsal makes its calls beside x. If calls are recorded, last gets each re-plan of request as it is made.
func (x *exchange) rehearsal(resource repair.Resource, request wire.Request, last *trace.Rehearsed) rehearsal.Resource {
	x.rehearsedType = request.Type
	return rehearsal.Resource{
		Schema: resource.Schema,
		Upgrade: func(state cty.Value) (cty.Value, bool) {
			return x.besides().upgraded(resource.Schema, request.Type, state)
		},
		Plan: func(replan wire.Request) (wire.Reply, bool) {
			own := x.besides()
			outcome, err := own.repaired(resource, replan)
			// The create half of a replacement is recorded when core asks for it.
			if x.Trace != nil && err == nil && replan.Prior.IsNull() == request.Prior.IsNull() {
				own.record.Reply = proxy.Message{x.protocol.EncodeReply(replan, outcome.Reply)}
				own.record.Matched, own.record.Repairs = outcome.Matched, outcome.Repairs
				*last = trace.Rehearsed{Request: proxy.Message{x.protocol.EncodeRequest(replan)}, Record: own.record}
			}
			return outcome.Reply, err == nil
		},
	}
}

// besides returns a second exchange, whose calls to upstream are not recorded as part of x.
func (x *exchange) besides() *exchange {
	other := *x
	other.record, other.isRehearsal = trace.Record{}, true
	return &other
}

func (x *exchange) upgraded(fields schema.Object, typeName string, state cty.Value) (cty.Value, bool) {
	schemas, schemasErr := x.Upstream.Schemas(x.call.Context())
	stored, storedErr := ctyjson.Marshal(state, fields.Type())
	if schemasErr != nil || storedErr != nil {
		return cty.NilVal, false
	}
	answer, err := x.ask(wire.Upgrade, proxy.Message{x.protocol.EncodeUpgrade(typeName, schemas.Version(typeName), stored)})
	reply, replyErr := x.protocol.DecodeReply(wire.Upgrade, answer.Bytes(), fields)
	upgraded, valueErr := reply.State.Value()
	return upgraded, errors.Join(err, replyErr, valueErr) == nil && !reply.Failed() && !upgraded.IsNull()
}

func (x *exchange) alarm(fields schema.Object, typeName string, violations []contract.Violation) wire.Diagnostic {
	var lines []string
	for _, violation := range violations {
		lines = append(lines, fmt.Sprintf("  %s: %s", cmp.Or(value.PathName(fields.Showable(violation.Path)), typeName), violation.Kind))
	}
	slices.Sort(lines)
	lines = brief.Lines(slices.Compact(lines), pathsInAlarm, "  ")
	return wire.Diagnostic{
		Severity: x.Rehearsal, Summary: "tfshim predicts an inconsistent final plan for " + typeName,
		Detail: "The apply will probably fail. Terraform then asks the provider to plan again, and the two plans must agree. tfshim has rehearsed that second plan, with samples for the unknown values, and it differs here:\n\n" +
			strings.Join(lines, "\n") + "\n\nTo draft a rule, run: tfshim explain --write",
	}
}
