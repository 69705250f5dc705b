package run

import "github.com/tfshim/tfshim/internal/install"

// keepPins returns a function that restores the lock file if the command dropped providers from it.
// That happens when a script with core's name runs `init` by itself, under our overrides.
func (r runner) keepPins(call invocation, session *install.Session) func() {
	project, err := r.env.ProjectAt(call.dir)
	if err != nil || !call.isCore() || call.installsProviders() {
		return func() {}
	}
	pins := project.Pins()
	return func() {
		switch restored, err := pins.Restore(session.Overrides); {
		case err != nil:
			r.say("an `init` under this command dropped providers from %s. Restore it from version control: %v", project.LockFile(), err)
		case restored:
			r.say("an `init` under this command dropped providers from %s, so tfshim has put the file back. If %s is a script that runs `init` first, "+
				"run `init` and the command apart, each as `tfshim run -- PROGRAM ARGS` with the real program", project.LockFile(), call.path)
		}
	}
}
