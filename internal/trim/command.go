// Package trim finds the resource and data source types that one command of core can meet, so that the shim can give
// core an empty schema for all the others.
//
// The search is made by the first plugin that core asks for a schema, not before core starts. By then core has locked
// and read its state, and the plugin sees core's real program, arguments and variables, whatever script started core.
package trim

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfshim/tfshim/internal/workdir"
)

// Serves reports whether a subcommand of core's can run on trimmed schemas.
func Serves(subcommand string) bool {
	return slices.Contains([]string{"validate", "plan", "apply", "destroy"}, subcommand)
}

// Command is a running command of core's.
type Command struct {
	// Program is the path of core's executable, or empty where that is not known.
	Program    string
	Subcommand string
	// Args are the other arguments, those from TF_CLI_ARGS included.
	Args []string
	// Variables is core's environment, as NAME=VALUE.
	Variables []string
	Project   workdir.Project
	// Workspace is the value of TF_WORKSPACE.
	Workspace string
}

// TypesInUse fails if any source of types cannot be read. Its errors quote neither state nor configuration.
func (c Command) TypesInUse(ctx context.Context) (Types, error) {
	types, args := Types{}, parseArguments(c.Args)
	var err error
	switch {
	case c.Subcommand == "apply" && len(args.operands) == 1:
		err = types.addPlan(c.path(args.operands[0]))
	case len(args.operands) > 0:
		err = errors.New("the command has an argument that tfshim does not know")
	case c.Subcommand == "validate":
		err = c.addConfiguration(types)
	default:
		err = errors.Join(c.addConfiguration(types), c.addState(ctx, types, args))
	}
	if err != nil {
		return nil, err
	}
	return types, nil
}

// path finds a file as core does. filepath.Join would cancel ".." against a link.
func (c Command) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return c.Project.Dir + string(filepath.Separator) + name
}

// readIfThere returns nothing for a file that does not exist.
func readIfThere(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return text, err
}
