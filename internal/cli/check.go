package cli

import "github.com/spf13/cobra"

func checkCommand(_ environment) *cobra.Command {
	return &cobra.Command{Use: "check", Short: "Check the rules against the installed providers' schemas"}
}
