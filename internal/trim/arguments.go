package trim

import (
	"slices"
	"strings"
)

// arguments are those after core's subcommand.
type arguments struct {
	flags    []flag
	operands []string
}

type flag struct{ name, value string }

// takesValue lists the flags whose value may be the next argument. The value of a newer flag is taken for an operand,
// and an operand that is no saved plan turns trimming off.
func takesValue(name string) bool {
	return slices.Contains([]string{
		"backup", "chdir", "deprecation", "exclude", "exclude-file", "generate-config-out", "invoke", "json-into", "lock-timeout", "out",
		"parallelism", "replace", "state", "state-out", "target", "target-file", "test-directory", "var", "var-file",
	}, name)
}

func parseArguments(args []string) arguments {
	var parsed arguments
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			parsed.operands = append(parsed.operands, args[i+1:]...)
			break
		}
		if !strings.HasPrefix(args[i], "-") {
			parsed.operands = append(parsed.operands, args[i])
			continue
		}
		name, value, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if separate := !joined && takesValue(name); separate && i+1 < len(args) {
			i++
			value = args[i]
		}
		parsed.flags = append(parsed.flags, flag{name, value})
	}
	return parsed
}

// last returns the value that counts of a flag that is not repeatable.
func (a arguments) last(name string) (value string) {
	for _, given := range a.flags {
		if given.name == name {
			value = given.value
		}
	}
	return value
}
