package cli

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/page"
)

func exportCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [TRACE] -o FILE",
		Short: "Pack a trace into one file, with every value masked",
		Long: `Writes a trace, or the recording of the last plan and apply, as one file that "trace show", "explain" and
"replay" can open. Every string and number in it is a digest, even if the trace kept values, and the key
is left out. Types, attribute names, map keys, booleans and the shape of each value stay readable.`,
		Example: "  tfshim trace export trace -o bug.jsonl\n  tfshim trace export --type aws_s3_bucket -o bug.jsonl",
		Args:    cobra.MaximumNArgs(1),
	}
	dir, output := chdirFlag(cmd), outputFlag(cmd)
	types := cmd.Flags().StringSlice("type", nil, "only the types that fit this `GLOB`, and their providers; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("type") && len(*types) == 0 {
			return usageError("--type is empty; leave it out to export every type")
		}
		if len(*types) > 0 && isInput(*output, args) {
			return errReplacesTrace
		}
		project, err := env.Project(*dir)
		if err != nil {
			return err
		}
		t, err := traceOrRecording(args, project)
		if err != nil {
			return err
		}
		t, err = t.Only(*types)
		if err != nil {
			return err
		}
		return writeOutput(cmd, *output, t.Export)
	}
	return cmd
}

func pageCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "page [TRACE] -o FILE",
		Short: "Write a trace as one HTML page that needs no network",
		Long: `Writes what "explain" finds, each resource side by side and each process's calls as one HTML file. It reads
a trace, or the recording of the last plan and apply. The page holds values only if the trace has kept them.`,
		Example: "  tfshim trace page -o trace.html\n  tfshim trace page bug.jsonl -o bug.html",
		Args:    cobra.MaximumNArgs(1),
	}
	rulesFlag(cmd, &env)
	dir, output := chdirFlag(cmd), outputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if isInput(*output, args) {
			return errReplacesTrace
		}
		site, err := env.rulesSiteOf(*dir, false)
		if err != nil {
			return err
		}
		t, err := traceOrRecording(args, site.project)
		if err != nil {
			return err
		}
		explanation, err := explain.Explain(t, site.file, explain.Options{})
		if err != nil {
			return err
		}
		p, err := page.New(t, explanation, version())
		if err != nil {
			return err
		}
		if p.HasValues {
			say(cmd.ErrOrStderr(), "the trace has kept values, so the page holds them too. For a page without values, run `tfshim trace export` and make the page from the export.")
		}
		return writeOutput(cmd, *output, p.Write)
	}
	return cmd
}

func outputFlag(cmd *cobra.Command) *string {
	output := cmd.Flags().StringP("output", "o", "", "the `FILE` to write, or - for standard output")
	_ = cmd.MarkFlagRequired("output")
	return output
}

const errReplacesTrace = usageError("-o names the trace itself, which would be lost")

func isInput(output string, args []string) bool {
	existing, err := os.Stat(output)
	return err == nil && slices.ContainsFunc(args, func(arg string) bool {
		input, err := os.Stat(arg)
		return err == nil && os.SameFile(existing, input)
	})
}

// writeOutput makes the file appear only when it is whole.
func writeOutput(cmd *cobra.Command, output string, write func(io.Writer) error) error {
	if output == "-" {
		return buffered(cmd.OutOrStdout(), write)
	}
	if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() {
		return usageError(output + " is not a file; -o - writes to standard output")
	}
	from, to := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := buffered(to, write)
		written <- err
		to.CloseWithError(err)
	}()
	err := errors.Join(atomic.WriteFile(output, from), from.Close())
	if cause := <-written; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return cause
	}
	return err
}
