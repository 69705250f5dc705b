package cli

import "github.com/spf13/cobra"

func presetsCommand() *cobra.Command {
	return &cobra.Command{Use: "presets [NAME]", Short: "List the built-in rule sets, or print one"}
}
