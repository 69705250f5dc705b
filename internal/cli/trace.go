package cli

import (
	"bufio"
	"errors"
	"io"
	"os"
	"time"

	"github.com/natefinch/atomic"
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
	group.AddCommand(showCommand(env), exportCommand())
	return []*cobra.Command{group, explainCommand(env), replayCommand(env)}
}

func exportCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "export TRACE -o FILE",
		Short: "Pack a trace into one file, with every value masked",
		Long: `Writes a trace as one file that "trace show", "explain" and "replay" can open. Every string and number
in it is a digest, even if the trace kept values, and the key is left out. Types, attribute names, map
keys, booleans and the shape of each value stay readable.`,
		Example: "  tfshim trace export trace -o bug.jsonl",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := trace.Open(args[0])
			if err != nil {
				return err
			}
			if output == "-" {
				return buffered(cmd.OutOrStdout(), t.Export)
			}
			if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() {
				return usageError(output + " is not a file; -o - writes to standard output")
			}
			// The file appears only when it is whole.
			from, to := io.Pipe()
			exported := make(chan error, 1)
			go func() {
				err := buffered(to, t.Export)
				exported <- err
				to.CloseWithError(err)
			}()
			err = errors.Join(atomic.WriteFile(output, from), from.Close())
			if cause := <-exported; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
				return cause
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write, or - for standard output")
	_ = cmd.MarkFlagRequired("output")
	return cmd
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
