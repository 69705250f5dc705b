package cli

import (
	"bufio"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/trace"
)

// traceCommands returns the commands that read traces.
func traceCommands(env environment) []*cobra.Command {
	group := &cobra.Command{
		Use:   "trace",
		Short: "Read a trace, or pack one for a bug report",
		Long:  `A trace is the folder that "tfshim run --trace DIR" or TFSHIM_TRACE records, or a file from "trace export".`,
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

// traceRun adds core's exit code to the trace. With it, explain knows an apply that failed outside any provider.
func (r runner) traceRun(call invocation, start time.Time, outcome error) {
	code, exited := errors.AsType[exitCode](outcome)
	if r.env.trace == "" || call.installsProviders() || outcome != nil && !exited {
		return
	}
	if err := trace.RecordRun(r.env.trace, call.words[0], start, int(code)); err != nil {
		say(r.stderr, "the trace is not complete: %v", err)
	}
}
