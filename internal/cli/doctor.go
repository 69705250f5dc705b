package cli

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/workdir"
)

// diagnosis is doctor's JSON output.
type diagnosis struct {
	OK        bool                `json:"ok"`
	CLI       workdir.Core        `json:"cli,omitempty"`
	Rules     string              `json:"rules,omitempty"`
	Providers []providerDiagnosis `json:"providers"`
	// Problems are those of no single provider.
	Problems []workdir.Problem `json:"problems"`
	// Warnings do not count against OK.
	Warnings []workdir.Problem `json:"warnings"`
	Build    workdir.Build     `json:"build,omitzero"`
}

type providerDiagnosis struct {
	Address  string      `json:"address"`
	Way      install.Way `json:"way"`
	Via      string      `json:"via,omitempty"`
	Version  string      `json:"version,omitempty"`
	Upstream string      `json:"upstream,omitempty"`
	// Wrap is the tfshim in a wrapped package.
	Wrap     workdir.Build     `json:"wrap,omitzero"`
	Problems []workdir.Problem `json:"problems"`
}

func doctorCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say whether a plain terraform goes through the shim, and how to mend it if not",
		Long: `For each provider that the rules name, says whether a plain "terraform" or "tofu" would start
the shim, by which way, and with which provider binary. It starts no provider and changes nothing
in the project. It exits 1 if a provider would run without its rules.

In any project, with rules or not, it also says whether an override would make a plain "init"
skip a provider, and how to get back an entry that the lock file has lost.`,
		Example: "  tfshim doctor\n  tfshim doctor --chdir prod --json",
		Args:    cobra.NoArgs,
	}
	rulesFlag(cmd, &env)
	dir, core, asJSON := chdirFlag(cmd), coreFlag(cmd), jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		found := env.diagnose(*dir, *core)
		return printResult(cmd, *asJSON, found, found.OK)
	}
	return cmd
}

func (e environment) diagnose(dir string, core workdir.Core) diagnosis {
	found := diagnosis{Providers: []providerDiagnosis{}, Problems: []workdir.Problem{}, Warnings: []workdir.Problem{}}
	site, err := e.survey(dir, core)
	found.Problems = append(found.Problems, e.overrideProblems(dir, core, slices.Concat(site.Present, site.Absent))...)
	if err != nil {
		found.Problems = append(found.Problems, workdir.Problem{Message: strings.TrimSpace(err.Error())})
		return found
	}
	found.CLI, found.Rules = site.core, site.rules.Path
	found.Build, _ = workdir.BuildOf(site.shim)
	routes := e.User.Routes(site.core, site.project, e.wrapper(site.shim, site.rules))
	lacking, unreached, err := site.guardGaps()
	if err != nil {
		lacking = []workdir.Problem{{Message: err.Error()}}
	}
	found.Problems = append(found.Problems, slices.Concat(routes.ConfigProblems(), e.ReattachProblems(site.core, site.Present), lacking)...)
	found.Warnings = append(found.Warnings, slices.Concat(e.UnreadRules(site.project, site.rules), unreached)...)
	if e.Disabled {
		found.Problems = append(found.Problems, workdir.Problem{Message: settings.VarDisable + " is set, so no rule applies", Fix: "Unset it."})
	}
	for _, address := range site.Present {
		found.Providers = append(found.Providers, e.diagnosePresent(site, routes, address))
	}
	for _, address := range site.Absent {
		found.Providers = append(found.Providers, diagnoseAbsent(site, routes, address))
	}
	found.OK = len(found.Problems) == 0
	for _, provider := range found.Providers {
		found.OK = found.OK && len(provider.Problems) == 0
	}
	return found
}

// overrideProblems finds what the CLI config's overrides do to a project, which need have no rules.
// The providers in named get a diagnosis of their own.
func (e environment) overrideProblems(dir string, core workdir.Core, named []string) []workdir.Problem {
	project, err := e.Project(dir)
	if err != nil {
		return nil
	}
	problems := e.User.InitProblems(project)
	if core == workdir.OpenTofu {
		return problems
	}
	for _, address := range e.User.Unlocked(project) {
		if !slices.Contains(named, address) {
			problems = append(problems, project.LostPin(workdir.Terraform, address))
		}
	}
	return problems
}

func (e environment) diagnosePresent(site site, routes install.Routes, address string) providerDiagnosis {
	route := routes.To(address)
	found := providerDiagnosis{Address: address, Way: route.Way, Via: route.Via, Problems: append([]workdir.Problem{}, route.Faults...)}
	link, linked := e.linkOnPath(site.core)
	switch {
	case route.Way != install.None || len(route.Faults) > 0:
	case linked:
		found.Way, found.Via = install.Link, link
	case len(route.Bypasses) > 0:
		found.Problems = route.Bypasses
	default:
		found.Problems = append(found.Problems, workdir.Problem{
			Message: fmt.Sprintf("a plain `%s` starts this provider without the shim", site.core),
			Fix:     fmt.Sprintf("Use `tfshim run -- %s`, or run `tfshim install` on a laptop or `tfshim wrap` in CI.", site.core),
		})
	}
	upstream, err := site.project.Installed(address, cmp.Or(site.rules.Upstream(address), route.Theirs))
	if err == nil {
		found.Version, found.Upstream = upstream.Version, upstream.Path
		_, err = upstream.Verify(e.Cache)
	}
	if upstream.Wrapped {
		found.Wrap, _ = upstream.WrappedBuild()
	}
	if err != nil {
		found.Problems = append(found.Problems, workdir.Problem{Message: err.Error()})
	}
	return found
}

func diagnoseAbsent(site site, routes install.Routes, address string) providerDiagnosis {
	problem := workdir.Problem{
		Message: fmt.Sprintf("the rules name this provider, and %s lacks it", site.project.LockFile()),
		Fix:     fmt.Sprintf("Check the address against required_providers, and run `tfshim run -- %s init`.", site.core),
	}
	if actual, ok := site.WrongHost[address]; ok {
		problem = workdir.Problem{Message: settings.WrongHostMessage(address, actual)}
	} else if routes.Overridden(address) {
		problem = site.project.LostPin(site.core, address)
		problem.Fix = "Check the address against required_providers. " + problem.Fix
	}
	return providerDiagnosis{Address: address, Way: install.None, Problems: []workdir.Problem{problem}}
}

// linkOnPath says whether the program that a shell would run for core is tfshim.
func (e environment) linkOnPath(core workdir.Core) (string, bool) {
	for _, dir := range e.SearchPath {
		if path, err := exec.LookPath(filepath.Join(settings.Absolute(dir), string(core))); err == nil {
			return path, workdir.IsShim(path)
		}
	}
	return "", false
}

func (d diagnosis) print(cmd *cobra.Command) {
	if d.Rules != "" {
		printf(cmd, "Rules: %s\nCLI:   %s\nBuild: %s\n", d.Rules, d.CLI, d.Build)
	}
	printProblems(cmd, "", "warning", d.Warnings)
	printProblems(cmd, "", "problem", d.Problems)
	for _, provider := range d.Providers {
		printf(cmd, "\n%s\n", strings.TrimSpace(provider.Address+" "+provider.Version))
		if provider.Way == install.None {
			printf(cmd, "  way in:   none\n")
		} else {
			printf(cmd, "  way in:   the %s at %s\n", provider.Way, provider.Via)
		}
		if provider.Upstream != "" {
			printf(cmd, "  provider: %s\n", provider.Upstream)
		}
		if provider.Wrap.SHA256 != "" && provider.Wrap.SHA256 != d.Build.SHA256 {
			printf(cmd, "  wrap:     holds another build of tfshim. A plan that is saved here applies only under a wrap by that build:\n            %s\n", provider.Wrap)
			if only := slices.DeleteFunc(slices.Clone(provider.Wrap.Settings), func(s string) bool { return slices.Contains(d.Build.Settings, s) }); len(only) > 0 {
				printf(cmd, "            built with %s\n", strings.Join(only, " "))
			}
		}
		printProblems(cmd, "  ", "problem", provider.Problems)
	}
}

func printProblems(cmd *cobra.Command, indent, kind string, problems []workdir.Problem) {
	for _, problem := range problems {
		printf(cmd, "%s%s:  %s\n", indent, kind, problem.Message)
		if problem.Fix != "" {
			printf(cmd, "%sfix:      %s\n", indent, problem.Fix)
		}
	}
}
