package model

import (
	"context"
	"slices"

	"github.com/tfshim/tfshim/internal/wire"
)

// mutant is a fault around the shim, which stands for one inside it. Each of its functions may be nil.
type mutant struct {
	name   string
	caught offence
	// suits picks the settings in which the fault can show, to spare playing the others.
	suits func(*setting) bool
	// block edits each block of the rules on its way to the shim, and returns "" to drop it.
	block func(string) string
	// aroundShim stands between core and the shim, and aroundProvider between the shim and the provider.
	aroundShim, aroundProvider interceptor
}

// passOn hands a request to the next in line.
type passOn func(wire.Request) wire.Reply

// interceptor answers a request, and may pass it on to next.
type interceptor func(h *history, request wire.Request, next passOn) wire.Reply

func (i interceptor) around(h *history, next upstream) upstream {
	if i == nil {
		return next
	}
	return func(ctx context.Context, request wire.Request) (wire.Reply, error) {
		return i(h, request, func(request wire.Request) wire.Reply { return must(next(ctx, request)) }), nil
	}
}

func (m mutant) rules(verbs []string) []string {
	if m.block == nil {
		return verbs
	}
	edited := make([]string, len(verbs))
	for i, verb := range verbs {
		edited[i] = m.block(verb)
	}
	return slices.DeleteFunc(edited, func(verb string) bool { return verb == "" })
}

func isUpdate(request wire.Request, rpc wire.RPC) bool {
	return request.RPC == rpc && !request.Prior.IsNull() && !request.Planned.IsNull()
}

func isDelete(request wire.Request) bool {
	return request.RPC == wire.Apply && request.Planned.IsNull()
}

// miswrites makes each update store something else, and leaves its reply as core expects it.
func miswrites(edit func(h *history, before, after *node)) interceptor {
	return func(h *history, request wire.Request, next passOn) wire.Reply {
		before := h.server.object.clone()
		reply := next(request)
		if isUpdate(request, wire.Apply) && !reply.Failed() {
			edit(h, before, h.server.object)
		}
		return reply
	}
}

// plansNothing answers with a no-op where the differences between state and the configuration all fit.
func plansNothing(fits func(*fact) bool) interceptor {
	return func(h *history, request wire.Request, next passOn) wire.Reply {
		misfits := slices.DeleteFunc(differences(h.inState(), flatten(h.root, h.config)), fits)
		if isUpdate(request, wire.Plan) && len(misfits) == 0 {
			return wire.Reply{State: request.Prior, Legacy: true}
		}
		return next(request)
	}
}

// refusesUpdates stops every update with this summary.
func refusesUpdates(summary stop) interceptor {
	return func(_ *history, request wire.Request, next passOn) wire.Reply {
		if isUpdate(request, wire.Apply) {
			return wire.Reply{Diagnostics: []wire.Diagnostic{{Severity: wire.Error, Summary: string(summary)}}}
		}
		return next(request)
	}
}

func has(test func(*field) bool) func(*setting) bool {
	return func(s *setting) bool { return s.root.contains(test) }
}

// hasAtTop picks the settings that have a top-level field of this name.
func hasAtTop(name string) func(*setting) bool {
	return func(s *setting) bool {
		return slices.ContainsFunc(s.root.fields, func(f *field) bool { return f.name == name })
	}
}
