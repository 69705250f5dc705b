package shim

import (
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
	"github.com/tfshim/tfshim/proxy"
)

// readData serves ValidateData and ReadData. The attributes that align added are taken out of the request to upstream.
func (x *exchange) readData(encoded proxy.Message) (proxy.Message, error) {
	name := x.protocol.Peek(x.rpc, encoded).Type
	if !x.Rules.Names(schema.Data, name) {
		return x.ask(x.rpc, encoded)
	}
	schemas, err := x.Upstream.Schemas(x.call.Context())
	if err != nil {
		return x.failedWith(err)
	}
	a, err := repair.Align(x.Rules, schemas, name)
	switch {
	case err != nil:
		return x.failedWith(err)
	case a == nil:
		return x.ask(x.rpc, encoded)
	}
	request, err := x.protocol.DecodeRequest(x.rpc, encoded.Bytes(), a.Shown)
	if err != nil {
		return x.failedWith(err)
	}
	if errs := a.SetByUser(request.Config); len(errs) > 0 {
		return refuse(x.protocol, x.rpc, errs...)
	}
	if len(a.Added) > 0 {
		request.Config = request.Config.As(a.Own)
	}
	answer, err := x.ask(x.rpc, proxy.Message{x.protocol.EncodeRequest(request)})
	switch {
	case err != nil:
		return nil, err
	case x.rpc == wire.ValidateData && a.WhyNot != "":
		return x.adding(answer, wire.Diagnostic{Severity: wire.Warning, Summary: "tfshim cannot align this data source", Detail: a.WhyNot}), nil
	case x.rpc == wire.ValidateData:
		return answer, nil
	}

	reply, err := x.protocol.DecodeReply(x.rpc, answer.Bytes(), a.Own)
	padded := normalize.Repair{Verb: a.Verb}
	if err == nil {
		reply.State, padded.Paths, err = a.Pad(reply.State)
	}
	if err != nil {
		return x.failedWith(err)
	}
	outcome := repair.Outcome{Reply: reply, Matched: x.Rules.For(schema.Data, name, a.Own)}
	if len(padded.Paths) > 0 {
		outcome.Repairs = []normalize.Repair{padded}
	}
	return x.adding(proxy.Message{x.protocol.EncodeReply(request, reply)}, x.report(a.Own, request, outcome)...), nil
}
