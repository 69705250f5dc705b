package shim

import (
	"errors"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// Refusing returns the options for a server that has no upstream, and answers every call with the reason.
// An error before the handshake would reach the user as "Unrecognized remote plugin message".
func Refusing(protocol *wire.Protocol, reason error) []grpc.ServerOption {
	refuser := &proxy.Proxy{Hook: func(call *proxy.Call) error {
		rpc, unary := protocol.Lookup(call.Method)
		if !unary {
			return status.Error(codes.FailedPrecondition, reason.Error())
		}
		if _, err := call.Receive(); err != nil {
			return err
		}
		reply, err := refuse(protocol, rpc, cannotServe(reason)...)
		if err != nil {
			return err
		}
		return call.Reply(reply)
	}}
	return refuser.ServerOptions()
}

func refuse(protocol *wire.Protocol, rpc wire.RPC, diagnostics ...wire.Diagnostic) (proxy.Message, error) {
	reply := protocol.EncodeDiagnostics(rpc, diagnostics...)
	if reply == nil && rpc != wire.Stop {
		return nil, asStatus(diagnostics[0])
	}
	return proxy.Message{reply}, nil
}

func asStatus(d wire.Diagnostic) error {
	return status.Error(codes.FailedPrecondition, d.Summary+": "+d.Detail)
}

func cannotServe(reason error) []wire.Diagnostic {
	mistakes, ok := errors.AsType[rules.Mistakes](reason)
	if !ok {
		return []wire.Diagnostic{{Severity: wire.Error, Summary: "tfshim cannot run this provider", Detail: reason.Error()}}
	}
	diagnostics := make([]wire.Diagnostic, len(mistakes))
	for i, mistake := range mistakes {
		diagnostics[i] = wire.Diagnostic{Severity: wire.Error, Summary: "tfshim rules: " + mistake.Summary, Detail: mistake.Body()}
	}
	return diagnostics
}
