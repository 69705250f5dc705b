// Package cli is tfshim's command line: its commands, flags and exit codes.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/run"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/workdir"
)

const (
	exitOK      = 0
	exitProblem = 1
	exitUsage   = 2
)

// errReported ends a command with exit code 1 and no further message.
const errReported = run.ExitCode(exitProblem)

// usageError is a mistake on the command line that only the command itself can see.
type usageError string

func (e usageError) Error() string { return string(e) }

// environment is what every command starts from.
type environment struct{ settings.Settings }

// Main runs the face that the program's file name asks for, and returns the exit code.
func Main(args []string) int {
	env := environment{settings.Read()}
	name := strings.TrimSuffix(filepath.Base(args[0]), ".exe")
	switch {
	case strings.HasPrefix(name, workdir.PluginPrefix):
		install.PluginStarted(args[0])
		install.WakeCoreLinks(env.SearchPath)
		return servePlugin(env, args[0])
	case name == string(workdir.Terraform), name == string(workdir.OpenTofu):
		return finish(run.Linked(env.Settings, os.Stderr, name, args[1:]), os.Stderr)
	}
	return execute(rootCommand(env), args[1:])
}

func rootCommand(env environment) *cobra.Command {
	root := &cobra.Command{
		Use:   "tfshim",
		Short: "Repair a Terraform provider's replies by rules, without forking it",
		Long: `tfshim stands between Terraform or OpenTofu and an unmodified provider, and repairs the
provider's replies by the rules in .tfshim.hcl. What no rule names passes unchanged.

Exit codes: 0 when all is well, 1 on a problem, 2 on wrong usage. "run" passes on Terraform's.`,
		Example: `  tfshim check                      check the rules against the providers' schemas
  tfshim run -- terraform apply     apply through the shim
  tfshim doctor                     see whether a plain "terraform" goes through it`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("tfshim {{.Version}}\n")
	root.AddCommand(runCommand(env), checkCommand(env), ignoreCommand(env), requireCommand(env), reportCommand(), presetsCommand(), versionCommand())
	root.AddCommand(installCommand(env), uninstallCommand(env), wrapCommand(env), unwrapCommand(env), doctorCommand(env))
	root.AddCommand(append(traceCommands(env), hiddenCommand(env))...)
	return root
}

// execute counts every error that comes before a command's RunE as wrong usage.
func execute(root *cobra.Command, args []string) int {
	started := false
	root.InitDefaultCompletionCmd(args...)
	rejectUnknownSubcommands(root)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if _, isUsage := errors.AsType[usageError](err); isUsage || err != nil && !started {
		say(root.ErrOrStderr(), "%s\nRun \"%s --help\" for usage.", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return exitUsage
	}
	return finish(err, root.ErrOrStderr())
}

// rejectUnknownSubcommands is needed because below the root, cobra answers one with help and success.
func rejectUnknownSubcommands(parent *cobra.Command) {
	for _, group := range parent.Commands() {
		if group.HasSubCommands() && !group.Runnable() {
			group.Args = cobra.NoArgs
			group.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

func finish(err error, stderr io.Writer) int {
	if err == nil {
		return exitOK
	}
	if code, ok := errors.AsType[run.ExitCode](err); ok {
		return int(code)
	}
	say(stderr, "%s", strings.TrimSpace(err.Error()))
	return exitProblem
}

// say writes a line that is marked as ours, for a stream that Terraform also writes to.
func say(to io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintf(to, "tfshim: "+format+"\n", args...)
}

// printf writes to the command's standard output, which cobra's own Printf does not.
func printf(cmd *cobra.Command, format string, args ...any) {
	_, _ = fmt.Fprintf(cmd.OutOrStdout(), format, args...)
}

// jsonFlag gives a command that reports the flag --json.
func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print JSON instead of text")
}

// printJSON writes one JSON document to the command's standard output.
func printJSON(cmd *cobra.Command, document any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// printResult ends a command that reports, with exit code 1 unless all is ok.
func printResult(cmd *cobra.Command, asJSON bool, result interface{ print(*cobra.Command) }, ok bool) error {
	if asJSON {
		return problemUnless(ok, printJSON(cmd, result))
	}
	result.print(cmd)
	return problemUnless(ok, nil)
}
