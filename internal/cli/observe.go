package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/run"
	"github.com/tfshim/tfshim/internal/shim"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/workdir"
)

// observe gives a plugin's service its trace and its recording, and returns what to call at the end.
func observe(env environment, core run.Core, service *shim.Service, upstream workdir.Upstream) func(coreDied bool) {
	recording, folder := core.Recording(env.Settings)
	if env.TraceDir == "" && folder == "" {
		return func(bool) {}
	}
	source := trace.Source{
		Address: service.Provider, Version: upstream.Version, Protocol: service.Upstream.Protocol, Schemas: service.Upstream.Schemas,
		Root: stateIdentity(env), Asked: withPresets(service.Rules, service.Provider, upstream.Version),
	}
	var recorders trace.Recorders
	if env.TraceDir != "" {
		recorders = append(recorders, trace.NewRecorder(env.TraceDir, env.TraceValues, source))
	}
	if folder != "" {
		recorders = append(recorders, recording.Recorder(folder, source))
	}
	service.Trace = recorders
	return recorders.Close
}

// stateIdentity tells apart the states that may share a trace: by root module, by workspace, and by the backend that `init` chose.
func stateIdentity(env environment) string {
	project, _ := env.Project("") // The plugin has found its project by now.
	// A project with the default workspace or the local backend lacks these files.
	selected, _ := os.ReadFile(filepath.Join(project.DataDir, "environment"))
	backend, _ := os.ReadFile(filepath.Join(project.DataDir, "terraform.tfstate"))
	workspace := cmp.Or(env.User.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
	return strings.Join([]string{project.OwnDir(), workspace, string(backend)}, "\x00")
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
