package run

import (
	"os"
	"path/filepath"

	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/parent"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/trim"
	"github.com/tfshim/tfshim/internal/workdir"
)

// trimmingFolder is in the session's folder. The plugins share their decisions in it.
const trimmingFolder = "trimming"

// trims reports whether a command of core's gets trimmed schemas. The kill switch turns that off too.
func trims(env settings.Settings, call invocation) bool {
	return env.Trim && !env.Disabled && len(call.words) > 0 && trim.Serves(call.words[0])
}

// PluginTrimming returns nil where the core that has started this plugin gets every schema. Each core has a decision
// of its own, since a script or a provisioner can start several under one `run`.
func PluginTrimming(env settings.Settings, project workdir.Project) *trim.Decision {
	folder := env.User.Getenv(varSession)
	args, _ := parent.Args()
	call := parseInvocation(args)
	if folder == "" || !trims(env, call) {
		return nil
	}
	core, identified := parent.Identity(os.Getppid())
	if !identified {
		return nil
	}
	return &trim.Decision{File: filepath.Join(folder, trimmingFolder, core), Command: trim.Command{
		Program:    parent.Program(),
		Subcommand: call.words[0],
		Args:       call.argsOf(call.words[0], env.User.Getenv),
		Variables:  env.Variables,
		Project:    project,
		Workspace:  env.User.Getenv("TF_WORKSPACE"),
	}}
}

func (r runner) tellOfTrimming(session *install.Session) {
	for _, obstacle := range trim.Obstacles(session.File(trimmingFolder)) {
		r.say("no schema was trimmed: %s", obstacle)
	}
}
