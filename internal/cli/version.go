package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is the tag or commit that the Go tool stamped into the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		platform := runtime.GOOS + "_" + runtime.GOARCH
		if *asJSON {
			return printJSON(cmd, map[string]string{"version": version(), "go": runtime.Version(), "platform": platform})
		}
		printf(cmd, "tfshim %s (%s, %s)\n", version(), runtime.Version(), platform)
		return nil
	}
	return cmd
}
