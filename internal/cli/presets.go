package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/rules"
)

func presetsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "presets [NAME]",
		Short: "List the built-in rule sets, or print one",
		Long: `A preset is an ordinary rules file that is built in. Name it in a provider block:

  provider "hashicorp/aws" {
    use = ["aws/tags-all"]
  }`,
		Example: `  tfshim presets
  tfshim presets kubernetes/controllers`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			var names []cobra.Completion
			for _, preset := range builtIn() {
				if len(args) == 0 {
					names = append(names, cobra.CompletionWithDesc(preset.Name, preset.Summary))
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return listPresets(cmd, *asJSON)
		}
		preset, err := rules.FindPreset(args[0])
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(cmd, preset)
		default:
			printf(cmd, "%s", preset.Text)
			return nil
		}
	}
	return cmd
}

func builtIn() []rules.Preset {
	return append(rules.Presets(), rules.Facts()...)
}

func listPresets(cmd *cobra.Command, asJSON bool) error {
	presets := builtIn()
	if asJSON {
		return printJSON(cmd, presets)
	}
	width := 0
	for _, preset := range presets {
		width = max(width, len(preset.Name))
	}
	for _, preset := range presets {
		printf(cmd, "%-*s  %s\n", width, preset.Name, preset.Summary)
	}
	return nil
}
