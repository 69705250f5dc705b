package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/explain"
)

// printBugReport is `explain --markdown`. A bug that the rules repair is still one, so it reads none.
func (e environment) printBugReport(cmd *cobra.Command, args []string, dir string, options explain.Options) error {
	project, err := e.Project(dir)
	if err != nil {
		return err
	}
	bugs, err := e.bugsIn(cmd, args, rulesSite{project: project}, options)
	if err == nil {
		printf(cmd, "%s", explain.Markdown(bugs, version()))
	}
	return err
}

func (e environment) bugsIn(cmd *cobra.Command, args []string, site rulesSite, options explain.Options) ([]explain.Bug, error) {
	if len(args) > 0 {
		log, err := openLog(cmd, args[0])
		if err != nil {
			return nil, err
		}
		if log != nil {
			explanation, err := e.explainLog(*log, args[0], site, explain.Options{NoPresets: true})
			return loggedBugs(explanation.Findings, site, options), err
		}
	}
	t, err := traceOrRecording(args, site.project)
	if err != nil {
		return nil, err
	}
	return explain.Bugs(t, options)
}

// loggedBugs takes the versions from the lock file and a manifest's kind from state, where those are at hand, since a log has neither.
func loggedBugs(findings []explain.Finding, site rulesSite, options explain.Options) []explain.Bug {
	locked, _ := site.project.Locked()
	versions, kinds := map[string]string{}, map[string]string{}
	for _, provider := range locked {
		versions[provider.Address] = provider.Version
	}
	pulled, _ := options.State()
	for _, instance := range pulled.Instances {
		kinds[instance.Address] = instance.ManifestKind()
	}
	var bugs []explain.Bug
	for _, f := range findings {
		bug := explain.Bug{Finding: f, Version: versions[f.Provider]}
		if len(f.Addresses) > 0 {
			bug.Kind = kinds[f.Addresses[0]]
		}
		if f.IsAboutProvider() {
			bugs = append(bugs, bug)
		}
	}
	return bugs
}
