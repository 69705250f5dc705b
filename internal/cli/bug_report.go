package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/explain"
)

// printBugReport is `explain --markdown`. A bug that the rules repair is still one, so it reads none.
func (e environment) printBugReport(cmd *cobra.Command, args []string, dir string) error {
	project, err := e.Project(dir)
	if err != nil {
		return err
	}
	bugs, err := e.bugsIn(cmd, args, rulesSite{project: project})
	if err == nil {
		printf(cmd, "%s", explain.Markdown(bugs, version()))
	}
	return err
}

func (e environment) bugsIn(cmd *cobra.Command, args []string, site rulesSite) ([]explain.Bug, error) {
	if len(args) > 0 {
		log, err := openLog(cmd, args[0])
		if err != nil {
			return nil, err
		}
		if log != nil {
			explanation, err := e.explainLog(*log, args[0], site, false)
			return loggedBugs(explanation.Findings, site), err
		}
	}
	t, err := traceOrRecording(args, site.project)
	if err != nil {
		return nil, err
	}
	return explain.Bugs(t)
}

// loggedBugs takes the versions from the lock file, if there is one, since a log has none.
func loggedBugs(findings []explain.Finding, site rulesSite) []explain.Bug {
	locked, _ := site.project.Locked()
	versions := map[string]string{}
	for _, provider := range locked {
		versions[provider.Address] = provider.Version
	}
	var bugs []explain.Bug
	for _, f := range findings {
		if f.IsAboutProvider() {
			bugs = append(bugs, explain.Bug{Finding: f, Version: versions[f.Provider]})
		}
	}
	return bugs
}
