package shim

import (
	"slices"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
	"github.com/tfshim/tfshim/proxy"
)

func (x *exchange) validateProvider(cores proxy.Message) (proxy.Message, error) {
	request := x.unguarded(cores)
	reply, err := x.ask(x.rpc, request)
	if waived, ok := x.waive(x.provider(request), request, reply, err); ok {
		// Old cores configure the provider with what this reply repeats.
		reply, err = append(proxy.Message{x.protocol.EncodePrepared(request.Bytes())}, waived...), nil
	}
	if err != nil || x.GuardBlock == "" {
		return reply, err
	}
	return proxy.Message{x.protocol.PreparedWith(reply.Bytes(), cores.Bytes(), x.GuardBlock)}, nil
}

func (x *exchange) validateResource(request proxy.Message) (proxy.Message, error) {
	reply, err := x.ask(x.rpc, request)
	if err == nil && !wire.HasError(x.protocol.Diagnostics(x.rpc, reply.Bytes())) {
		return reply, err
	}
	name := x.protocol.Peek(x.rpc, request).Type
	// Without a schema, upstream's error is the better one to show.
	resource, _ := x.resource(x.call.Context(), name)
	waived, ok := x.waive(resource, request, reply, err)
	if !ok {
		return x.advisedOnError(resource, request, reply, err)
	}
	if slices.ContainsFunc(x.record.Repairs, func(r normalize.Repair) bool { return r.Verb.On == normalize.OnCreate }) {
		x.unvalidated.Store(name, true)
	}
	return waived, nil
}

// waive is postpone for a reply that holds only diagnostics.
func (x *exchange) waive(resource repair.Resource, encoded, answer proxy.Message, status error) (proxy.Message, bool) {
	if len(resource.Rules) == 0 {
		return nil, false
	}
	request, err := x.protocol.DecodeRequest(x.rpc, encoded.Bytes(), resource.Schema)
	if err != nil {
		return nil, false
	}
	outcome, ok := resource.Waive(wire.Messages{Request: request, Reply: wire.Reply{Diagnostics: x.protocol.Diagnostics(x.rpc, answer.Bytes())}, Err: status})
	if !ok {
		return nil, false
	}
	return x.adding(nil, append(outcome.Reply.Diagnostics, x.report(resource.Schema, request, outcome)...)...), true
}

// revalidated validates a configuration that is about to be planned, if its type's validation was waived for creates,
// or if core has not had this process validate it. Validate cannot tell a create from an update, nor a first plan from
// the re-plan of an apply. Plan can, so the errors count as Plan's, and the rules then postpone them or let them through.
func (x *exchange) revalidated(plan wire.Request) (wire.Reply, error) {
	_, waived := x.unvalidated.Load(plan.Type)
	due := waived || plan.Unvalidated
	if !due || plan.RPC != wire.Plan || plan.Planned.IsNull() {
		return wire.Reply{}, nil
	}
	answer, err := x.ask(wire.ValidateResource, proxy.Message{x.protocol.EncodeValidation(plan)})
	return wire.Reply{Diagnostics: x.protocol.Diagnostics(wire.ValidateResource, answer.Bytes())}, err
}
