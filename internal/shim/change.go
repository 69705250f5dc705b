package shim

import (
	"context"
	"errors"
	"slices"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
	"github.com/tfshim/tfshim/proxy"
)

// change serves Read, Plan and Apply.
func (x *exchange) change(encoded proxy.Message) (proxy.Message, error) {
	if x.rpc == wire.Apply {
		x.applying.Store(true)
	}
	head := x.protocol.Peek(x.rpc, encoded)
	if head.FirstPlanEnveloped {
		opened, binding, err := x.protocol.WithoutFirstPlansEnvelope(encoded.Bytes())
		if err != nil {
			return x.failedWith(err)
		}
		if binding != (wire.Binding{}) {
			if err := binding.Check(x.digest()); err != nil {
				return refuse(x.protocol, x.rpc, wire.Diagnostic{
					Severity: wire.Error, Summary: "tfshim did not start this change",
					Detail: "The rules have changed: " + err.Error() + ". Make the plan again, or apply it under the rules that made it.",
				})
			}
		}
		encoded = proxy.Message{opened}
	}
	mayForward := !head.Enveloped && x.Rules.Auto == nil
	if mayForward && !x.Rules.Names(schema.Resource, head.Type) {
		return x.forwardChange(head.Type, encoded)
	}
	resource, err := x.resource(x.call.Context(), head.Type)
	if err != nil {
		return x.failedWith(err)
	}
	if mayForward && len(resource.Rules) == 0 {
		return x.forwardChange(head.Type, encoded)
	}
	request, err := x.protocol.DecodeRequest(x.rpc, encoded.Bytes(), resource.Schema)
	if err != nil {
		return x.failedWith(err)
	}
	outcome, err := x.repaired(resource, request)
	if err != nil {
		return x.unanswered(err)
	}
	if x.rpc == wire.Plan && needsItsRules(request, outcome) {
		outcome.Reply.Private = wire.Bound(outcome.Reply.Private, wire.Binding{Provider: x.Provider, Rules: x.digest()})
	}
	reply := x.adding(proxy.Message{x.protocol.EncodeReply(request, outcome.Reply)}, x.report(resource.Schema, request, outcome)...)
	return x.adding(reply, x.advice(resource.Schema, request, outcome.Reply)...), nil
}

// needsItsRules says whether other rules could apply a plan differently. They could if the shim altered the plan.
// They could also for a write under ignore, although that plan looks like upstream's own: the values that Apply must keep
// were hidden earlier, in the Read.
func needsItsRules(request wire.Request, outcome repair.Outcome) bool {
	reply := outcome.Reply
	ignores := slices.ContainsFunc(outcome.Matched, func(rule *rules.Rule) bool {
		// A create has no foreign values to keep, unless the rule's id lets the shim read the object first.
		keeps := !request.Prior.IsNull() || rule.ID != nil
		return keeps && slices.ContainsFunc(rule.Verbs, func(verb *normalize.Verb) bool { return verb.Name == normalize.Ignore })
	})
	if !ignores || reply.Deferred || reply.State.IsNull() {
		return wire.IsEnvelope(reply.Private)
	}
	return wire.IsEnvelope(reply.Private) || repair.Changes(request, reply)
}

// repaired puts a request through the rules. The caller passes any error to unanswered.
func (x *exchange) repaired(resource repair.Resource, request wire.Request) (repair.Outcome, error) {
	var undecodable error
	resource.Restart, resource.Pause, resource.ProviderUnknown = x.restart, x.pause, x.providerUnknown.Load()
	resource.Upstream = func(_ context.Context, request wire.Request) (wire.Reply, error) {
		if invalid, err := x.revalidated(request); err != nil || invalid.Failed() {
			return invalid, err
		}
		encoded, err := x.ask(request.RPC, proxy.Message{x.protocol.EncodeRequest(request)})
		if err != nil {
			return wire.Reply{}, err
		}
		reply, err := x.protocol.DecodeReply(request.RPC, encoded.Bytes(), resource.Schema)
		if err != nil {
			undecodable = undecodableError{err}
		}
		return reply, err
	}
	outcome, err := x.served(resource, request)
	if undecodable != nil {
		// A reply that could not be decoded fails the call, even if a verb went on without that reply.
		return repair.Outcome{}, undecodable
	}
	return outcome, err
}

// undecodableError is for a reply that the shim cannot decode, as against a gRPC status from upstream.
type undecodableError struct{ error }

func (x *exchange) unanswered(err error) (proxy.Message, error) {
	if _, ours := errors.AsType[undecodableError](err); ours {
		return x.failedWith(err)
	}
	return nil, err
}

// forwardChange sends on the bytes that came, in both directions.
func (x *exchange) forwardChange(typeName string, encoded proxy.Message) (proxy.Message, error) {
	if !x.Advises || x.rpc == wire.Read || encoded.Len() > maxAdvised {
		return x.ask(x.rpc, encoded)
	}
	answer, err := x.ask(x.rpc, encoded)
	if err != nil || answer.Len() > maxAdvised {
		return answer, err
	}
	return x.adding(answer, x.adviceOnBytes(typeName, encoded, answer)...), nil
}

// digestKey is where Service.bound keeps the digest, beside the types' names.
type digestKey struct{}

// digest returns the digest of the provider's rules, which is computed once.
func (s *Service) digest() string {
	kept, ok := s.bound.Load(digestKey{})
	if !ok {
		kept, _ = s.bound.LoadOrStore(digestKey{}, s.Rules.Digest())
	}
	digest, _ := kept.(string)
	return digest
}

// resource binds the rules to a type once.
func (s *Service) resource(ctx context.Context, name string) (repair.Resource, error) {
	if bound, ok := s.bound.Load(name); ok {
		resource, _ := bound.(repair.Resource)
		return resource, nil
	}
	schemas, err := s.Upstream.Schemas(ctx)
	if err != nil {
		return repair.Resource{}, err
	}
	fields, err := schemas.Type(schema.Resource, name)
	if err != nil {
		return repair.Resource{}, err
	}
	resource := repair.Resource{Schema: fields, Rules: s.Rules.For(schema.Resource, name, fields)}
	s.bound.Store(name, resource)
	return resource, nil
}
