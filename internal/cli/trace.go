package cli

import "github.com/spf13/cobra"

// traceCommands returns the commands that read traces.
func traceCommands(_ environment) []*cobra.Command {
	return nil
}
