package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/tfshim/tfshim/internal/launch"
	"github.com/tfshim/tfshim/internal/report"
	"github.com/tfshim/tfshim/internal/require"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/run"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/shim"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/internal/workdir"
)

// servePlugin is the face that core starts as a provider. self is argv[0].
func servePlugin(env environment, self string) int {
	launch.IgnoreInterrupts()
	launch.WaitForAFreeCore()
	core, output := run.PluginsCore(), launch.NewOutput(os.Stderr)
	service, provider, err := env.newService(core, self, output)
	if err != nil {
		// Core hears of it after the handshake, as a diagnostic.
		protocol, _ := wire.NewProtocol(launch.Offered(env.Variables)[0])
		launch.Serve(protocol.Version, shim.Refusing(protocol, err), output)
		return exitProblem
	}
	// Core has gone by then, so there is nobody to tell of a failure.
	defer func() { _ = service.Log.Close() }()
	defer func() {
		// Core allows the time for ending one process, so all end at once.
		var ending sync.WaitGroup
		ending.Go(provider.process.Close)
		ending.Go(service.Restarts.Close)
		ending.Wait()
	}()
	endObserving := observe(env, core, service, provider.found)
	endObserving(launch.Serve(service.Upstream.Protocol.Version, service.ServerOptions(), output))
	return exitOK
}

func (e environment) newService(core run.Core, self string, output *launch.Output) (*shim.Service, provider, error) {
	project, err := e.Project("")
	if err != nil {
		return nil, provider{}, err
	}
	address, err := project.Address(self)
	if err != nil {
		return nil, provider{}, err
	}
	file, mistakes := e.LoadRules(project)
	found, err := project.Upstream(self, address, file.Upstream(address))
	if err != nil {
		// Rules that could not be read may be what names upstream.
		return nil, provider{}, cmp.Or(mistakes, err)
	}
	var objection error
	if mistakes == nil || e.Disabled {
		if objection, err = core.Preflight(e.Settings, project, file, self, address); err != nil {
			return nil, provider{}, err
		}
	}
	opened, err := e.open(project, file, found, output)
	if err != nil {
		return nil, provider{}, err
	}
	if core.NeedsUpstream(e.Settings, address) {
		opened.process.StartEarly()
	}
	service := &shim.Service{Provider: address, Upstream: opened.upstream, Advises: !e.Disabled}
	if !e.Disabled {
		service.Rules, service.Mistakes = e.RulesFor(file, address, found.Version), mistakes
	}
	service.Mistakes = cmp.Or(service.Mistakes, objection)
	service.Rehearsal = map[string]wire.Severity{"warn": wire.Warning, "fail": wire.Error}[e.Rehearse]
	service.Log = report.NewLog(e.ReportFile, e.TallyFile, report.Source{Provider: address, Version: found.Version, Root: project.OwnDir(), Rules: service.Rules})
	service.Restarts.Pauses, service.Restarts.Patience = shim.DefaultPauses(), shim.DefaultPatience
	service.Restarts.Start = func() shim.Process { return launch.NewUpstream(found.Path, project.Dir, e.Variables, output) }
	service.Trimming = shim.Trimming{Decision: core.Trimming(e.Settings, project), Log: os.Stderr}
	if require.Guards(project, address) {
		service.GuardBlock = require.Block
		service.CheckGuarded = func(arguments schema.Object) error { return require.CheckGuarded(project, address, arguments) }
	}
	return service, opened, nil
}

// provider is an upstream that has been verified. Its process starts when a call needs it.
type provider struct {
	found    workdir.Upstream
	process  *launch.Upstream
	upstream *shim.Upstream
}

func (e environment) open(project workdir.Project, file *rules.File, found workdir.Upstream, output *launch.Output) (provider, error) {
	digest, err := found.Verify(e.Cache)
	if err != nil {
		return provider{}, err
	}
	process := launch.NewUpstream(found.Path, project.Dir, e.Variables, output)
	// What `run` sets is new in every run, and is not for providers.
	variables := slices.DeleteFunc(process.Environment(), func(variable string) bool {
		return strings.HasPrefix(variable, "TFSHIM_") || strings.HasPrefix(variable, settings.VarConfigFile+"=")
	})
	identity := append([]string{digest, fmt.Sprint(launch.Offered(e.Variables))}, shim.Outline(variables)...)
	if file.Upstream(found.Address) != "" {
		// It may be a script, whose digest says nothing of what it starts here.
		identity = append(identity, project.Dir)
	}
	upstream, err := shim.NewUpstream(process.Connect, e.Cache, identity)
	if err != nil {
		process.Close()
	}
	return provider{found, process, upstream}, err
}

// schemasOf is for a command of ours, which has no core to pass upstream's logs to.
func (e environment) schemasOf(project workdir.Project, file *rules.File, address string) (*wire.Schemas, workdir.Upstream, error) {
	found, err := project.Installed(address, file.Upstream(address))
	if err != nil {
		return nil, found, err
	}
	opened, err := e.open(project, file, found, launch.NewOutput(io.Discard))
	if err != nil {
		return nil, found, err
	}
	defer opened.process.Close()
	schemas, err := opened.upstream.Schemas(context.Background())
	return schemas, found, err
}
