package cli

import (
	"bufio"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/run"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/workdir"
)

// traceCommands returns the commands that read traces.
func traceCommands(env environment) []*cobra.Command {
	group := &cobra.Command{
		Use:   "trace",
		Short: "Read a trace, or pack one for a bug report",
		Long: `A trace is the folder that "tfshim run --trace DIR" or TFSHIM_TRACE records, or a file from "trace export".
With no trace named, each command reads the recording of the last plan and apply.`,
	}
	group.AddCommand(showCommand(env), pageCommand(env), exportCommand(env))
	return []*cobra.Command{group, explainCommand(env), replayCommand(env)}
}

func buffered(to io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriter(to)
	if err := write(buffer); err != nil {
		_ = buffer.Flush()
		return err
	}
	return buffer.Flush()
}

// traceOrRecording opens the trace that a command was given, or with no argument the recording.
func traceOrRecording(args []string, project workdir.Project) (*trace.Trace, error) {
	// Nearly all that is read stays live, and by default the heap would grow to twice that.
	debug.SetGCPercent(50)
	if len(args) > 0 {
		return trace.Open(args[0])
	}
	recording := run.RecordingOf(project)
	// A recording opens without a lock file too.
	locked, _ := project.Locked()
	recording.Providers = settings.AddressesOf(locked)
	t, found := recording.Open()
	if !found {
		return nil, fmt.Errorf("%s holds no recording. Run a plan or an apply through the shim, with that folder writable, "+
			"or give Terraform's output, as in: tfshim explain apply.log", recording.Dir)
	}
	return t, nil
}
