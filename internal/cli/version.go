package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/workdir"
)

// version is the tag or commit that the Go tool stamped into the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version, and what tells this build from others", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		platform := runtime.GOOS + "_" + runtime.GOARCH
		build, err := ownBuild()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, map[string]string{
				"version": version(), "go": runtime.Version(), "platform": platform,
				"sha256": build.SHA256, "settings": strings.Join(build.Settings, " "),
			})
		}
		printf(cmd, "tfshim %s (%s, %s)\n", version(), runtime.Version(), platform)
		printf(cmd, "sha256 %s\nbuilt with %s\n", build.SHA256, strings.Join(build.Settings, " "))
		return nil
	}
	return cmd
}

func ownBuild() (workdir.Build, error) {
	self, err := os.Executable()
	if err != nil {
		return workdir.Build{}, err
	}
	return workdir.BuildOf(self)
}
