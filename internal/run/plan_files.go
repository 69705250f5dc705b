package run

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// ArgsFromVariables returns the arguments that core takes from its variables, split as core splits them.
func ArgsFromVariables(subcommand string, getenv func(string) string) []string {
	// Core stops by itself at a variable that does not split.
	general, _ := shellwords.Parse(getenv("TF_CLI_ARGS"))
	specific, _ := shellwords.Parse(getenv("TF_CLI_ARGS_" + subcommand))
	return slices.Concat(specific, general)
}

func (i invocation) allArgs(subcommand string, getenv func(string) string) []string {
	return slices.Concat(ArgsFromVariables(subcommand, getenv), i.args)
}

// argsOf is allArgs without the subcommand itself.
func (i invocation) argsOf(subcommand string, getenv func(string) string) []string {
	args := i.allArgs(subcommand, getenv)
	at := len(args) - len(i.args) + slices.Index(i.args, subcommand)
	return slices.Delete(args, at, at+1)
}

// plansToSave returns the file of each -out of a plan whose root module is dir.
func (i invocation) plansToSave(dir string, getenv func(string) string) []string {
	if !i.is("plan") {
		return nil
	}
	var paths []string
	args := i.allArgs("plan", getenv)
	for n, arg := range args {
		flag, path, joined := strings.Cut(arg, "=")
		if !joined && n+1 < len(args) {
			path = args[n+1]
		}
		if (flag == "-out" || flag == "--out") && path != "" {
			paths = append(paths, asCoreFinds(dir, path))
		}
	}
	return paths
}

// possiblePlans returns each argument of an apply as a file. Which flags take a separate value differs between
// cores, so it is a file's contents that tell whether it is the plan.
func (i invocation) possiblePlans(dir string, getenv func(string) string) []string {
	if !i.is("apply") {
		return nil
	}
	var paths []string
	for _, arg := range i.argsOf("apply", getenv) {
		paths = append(paths, asCoreFinds(dir, arg))
	}
	return paths
}

// asCoreFinds does not use filepath.Join, which would cancel ".." against a link.
func asCoreFinds(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}
