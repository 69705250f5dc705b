package explain

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

// otherFinding is about a failed call that is no step of a change, such as a validation. Only postpone can repair such a call.
// It is not ok where the shim itself refused, as it does for a mistake in the rules, which may have been mended since.
func (s *study) otherFinding(call *trace.Call) (found Finding, ok bool) {
	found = callFinding(call, diagnose.ProviderError, Fails)
	failed, waivable := s.tooEarly(call)
	switch {
	case call.Unfinished:
		found.Error, found.Advice = string(diagnose.Unfinished), []string{diagnose.CutShort}
	case len(call.Upstream) == 0:
		return found, false
	case waivable && failed.WaivedBy(s.file):
		found.Status = Repaired
	case waivable && call.Request.Unknown:
		found.Advice = []string{diagnose.OwnError, diagnose.MayBePostponed}
	default:
		found.Advice = []string{diagnose.OwnError}
	}
	return found, true
}

// tooEarly rebuilds a failed validation or Configure. The trace says of its configuration only whether that held an unknown.
func (s *study) tooEarly(call *trace.Call) (diagnose.TooEarly, bool) {
	ofProvider := call.RPC == wire.Configure || call.RPC == wire.ValidateProvider
	core, _, err := call.Decode()
	if err != nil || !ofProvider && (call.RPC != wire.ValidateResource || call.Schema == nil) {
		return diagnose.TooEarly{}, false
	}
	input := cty.NullVal(cty.Bool)
	if call.Request.Unknown {
		input = cty.UnknownVal(cty.Bool)
	}
	// The value fits the schema.
	core.Request.Config, _ = wire.NewObject(schema.Object{"input": {Type: cty.Bool}}, cty.ObjectVal(map[string]cty.Value{"input": input}))
	return diagnose.TooEarly{
		Messages: core, Provider: call.Process.Provider, Version: call.Process.Version, Fields: call.Schema,
		ProviderUnknown: ofProvider && call.Request.Unknown, Judge: s.judgeFreely(),
	}, true
}

// otherFindings adds a preset for each error that a preset postpones.
func (e *explainer) otherFindings() []Finding {
	var all []Finding
	for _, call := range e.Others {
		found, ok := e.otherFinding(call)
		if failed, waivable := e.tooEarly(call); ok && waivable && found.Status == Fails && len(e.presets) > 0 && failed.Preset() != "" {
			added := diagnose.Addition{Presets: []string{failed.Preset()}}
			found.Status, found.Lacks, found.Rules, found.Advice = Unproven, "the calls that would follow", namesIn(added, e.presets), nil
			e.added.add(ruled{provider: call.Process.Provider}, added, "", true)
		}
		if ok {
			all = append(all, found)
		}
	}
	return all
}
