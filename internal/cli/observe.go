package cli

import (
	"sync/atomic"

	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/shim"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

// observe gives a plugin's service its trace and its advice, and returns what to call at the end.
func observe(env environment, service *shim.Service, upstream install.Upstream) func() {
	advise := func(fields schema.Object, request wire.Request, reply wire.Reply) *wire.Diagnostic {
		if env.disable {
			return nil
		}
		return explain.Advise(service.Provider, fields, request, reply)
	}
	if env.trace == "" {
		if !env.disable {
			service.Advise = advise
		}
		return func() {}
	}

	recorder := trace.NewRecorder(env.trace, env.traceValues, trace.Source{
		Address: service.Provider, Version: upstream.Version, Protocol: service.Upstream.Protocol, Schemas: service.Upstream.Schemas,
		Asked: withPresets(service.Rules, service.Provider, upstream.Version),
	})
	var warned atomic.Bool
	service.Observe = recorder.Observe
	service.Advise = func(fields schema.Object, request wire.Request, reply wire.Reply) *wire.Diagnostic {
		advice := advise(fields, request, reply)
		if err := recorder.Err(); err != nil && advice == nil && !warned.Swap(true) {
			return &wire.Diagnostic{Severity: wire.Warning, Summary: "tfshim could not write its trace", Detail: "The run goes on without it. " + err.Error()}
		}
		return advice
	}
	// Core has gone by then, so there is nobody to tell of a failure.
	return func() { _ = recorder.Close() }
}

// withPresets adds the rules that explain may try on the trace.
func withPresets(own rules.Set, address, version string) rules.Set {
	all := rules.Set{Rules: append([]*rules.Rule(nil), own.Rules...)}
	for _, preset := range rules.Presets() {
		if file, err := preset.ParseFor(address); err == nil {
			all.Rules = append(all.Rules, file.Select(address, version).Rules...)
		}
	}
	return all
}
