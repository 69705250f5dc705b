package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/state"
	"github.com/tfshim/tfshim/internal/workdir"
)

// checkResult is the JSON output of `check`.
type checkResult struct {
	OK        bool              `json:"ok"`
	Providers []checkedProvider `json:"providers"`
	// NotInstalled are providers that the rules name and this root module does not use.
	NotInstalled []string       `json:"not_installed"`
	Mistakes     rules.Mistakes `json:"mistakes"`
	Errors       []string       `json:"errors"`
	Warnings     []string       `json:"warnings"`
}

type checkedProvider struct {
	Address string `json:"address"`
	Version string `json:"version"`
	OK      bool   `json:"ok"`
	Rules   int    `json:"rules"`
	// Inert are the rules whose versions leave this version out, as FILE:LINE.
	Inert      []string          `json:"inert"`
	Selections []state.Selection `json:"selections,omitzero"`
}

func checkCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check the rules against the installed providers' schemas",
		Long: `Check reads the rules and asks each provider that they name for its schema, so run
"terraform init" first. It configures no provider and changes nothing.`,
		Example: `  tfshim check
  tfshim check --addresses
  tfshim check --all --chdir envs --json`,
		Args: cobra.NoArgs,
	}
	rulesFlag(cmd, &env)
	dir, asJSON := chdirFlag(cmd), jsonFlag(cmd)
	core := coreFlag(cmd)
	addresses := cmd.Flags().Bool("addresses", false, "list the instances in state that each rule selects")
	all := cmd.Flags().Bool("all", false, "check every initialised root module and Terragrunt unit in and below the folder")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options := checkOptions{core: *core, addresses: *addresses, oneOfMany: *all}
		if !*all {
			result := env.check(*dir, options)
			return printResult(cmd, *asJSON, result, result.OK)
		}
		results, err := env.checkAll(*dir, options)
		if err != nil {
			return err
		}
		return printResult(cmd, *asJSON, results, results.OK)
	}
	return cmd
}

type checkOptions struct {
	core      workdir.Core
	addresses bool
	// oneOfMany says that the root module may well use none of the providers in a shared rules file.
	oneOfMany bool
}

func (e environment) check(dir string, options checkOptions) checkResult {
	result := checkResult{Providers: []checkedProvider{}, NotInstalled: []string{}, Mistakes: rules.Mistakes{}, Errors: []string{}, Warnings: []string{}}
	site, err := e.survey(dir, options.core)
	result.add(err)
	if err == nil {
		lacking, unreached, err := site.guardGaps()
		result.add(err)
		for _, problem := range lacking {
			result.Errors = append(result.Errors, problem.String())
		}
		for _, problem := range append(e.UnreadRules(site.project, site.rules), unreached...) {
			result.Warnings = append(result.Warnings, problem.String())
		}
	}
	for _, address := range site.Absent {
		result.NotInstalled = append(result.NotInstalled, address)
		if locked := site.WrongHost[address]; locked != "" {
			result.add(fmt.Errorf("the rules name %s, and the lock file has %s; leave the host out of the rules", address, locked))
		}
	}
	if len(site.Present) == 0 && len(site.Absent) > 0 && !options.oneOfMany {
		result.add(errors.New(`no provider that the rules name is in the lock file, so nothing was checked; run "terraform init", or correct the address`))
	}
	var instances []state.Instance
	if options.addresses && len(site.Present) > 0 {
		instances, err = e.instances(site.project, options.core)
		result.add(err)
		options.addresses = err == nil
	}
	for _, address := range site.Present {
		schemas, found, err := e.schemasOf(site.project, site.rules, address)
		set := site.rules.Select(address, found.Version)
		if err == nil {
			err = set.Check(schemas)
		}
		result.add(err)
		checked := checkedProvider{Address: address, Version: found.Version, OK: err == nil, Rules: len(set.Rules), Inert: []string{}}
		for _, rule := range set.Inert {
			checked.Inert = append(checked.Inert, rule.Origin)
		}
		if options.addresses && checked.OK {
			checked.Selections, err = state.Select(instances, address, set, schemas)
			result.add(err)
		}
		result.Providers = append(result.Providers, checked)
	}
	result.OK = len(result.Mistakes)+len(result.Errors) == 0
	return result
}

func (r *checkResult) add(err error) {
	if mistakes, ok := errors.AsType[rules.Mistakes](err); ok {
		r.Mistakes = append(r.Mistakes, mistakes...)
	} else if err != nil {
		r.Errors = append(r.Errors, err.Error())
	}
}

func (r checkResult) print(cmd *cobra.Command) {
	if r.OK && len(r.Providers) == 0 {
		printf(cmd, "the rules file names no provider, so there is nothing to check\n")
	}
	for _, provider := range r.Providers {
		if !provider.OK {
			continue
		}
		fit := fmt.Sprintf("%d rules fit", provider.Rules)
		if provider.Rules == 1 {
			fit = "1 rule fits"
		}
		printf(cmd, "%s: %s its schema\n", strings.TrimSpace(provider.Address+" "+provider.Version), fit)
		for _, origin := range provider.Inert {
			printf(cmd, "  the rule at %s is for other versions, and does nothing\n", origin)
		}
		for _, selection := range provider.Selections {
			if len(selection.Addresses) == 0 {
				printf(cmd, "  the rule at %s selects nothing in state\n", selection.Rule)
			} else {
				printf(cmd, "  the rule at %s selects\n    %s\n", selection.Rule, strings.Join(selection.Addresses, "\n    "))
			}
		}
	}
	for _, address := range r.NotInstalled {
		printf(cmd, "%s: not in the lock file, so not checked\n", address)
	}
	for _, mistake := range r.Mistakes {
		say(cmd.ErrOrStderr(), "%s\n\n%s\n", mistake.Summary, mistake.Body())
	}
	for _, text := range slices.Concat(r.Warnings, r.Errors) {
		say(cmd.ErrOrStderr(), "%s", text)
	}
}
