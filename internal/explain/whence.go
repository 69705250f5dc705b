package explain

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tfshim/tfshim/internal/escape"
)

// Whence is where in the input something was seen.
type Whence struct {
	// Calls are for `trace show --call`.
	Calls []string `json:"calls"`
	// Addresses come from a log or from state. Commands keep a resource that is tainted, or bring back one that was lost.
	Addresses []string `json:"addresses,omitempty"`
	Commands  []string `json:"commands,omitempty"`
	// Last is when the process of the last call started.
	Last time.Time `json:"-"`
}

func (w *Whence) whence() *Whence { return w }

// merged makes one entry of the entries that differ only in their Whence. It is never nil, which JSON would show as null.
func merged[T Finding | Account, P interface {
	*T
	whence() *Whence
}](entries []T) []T {
	list, index := []T{}, map[string]int{}
	for _, entry := range entries {
		own := *P(&entry).whence()
		*P(&entry).whence() = Whence{Calls: []string{}}
		key, _ := json.Marshal(entry) // It has only strings.
		if _, seen := index[string(key)]; !seen {
			index[string(key)], list = len(list), append(list, entry)
		}
		all := P(&list[index[string(key)]]).whence()
		all.Calls, all.Commands = append(all.Calls, own.Calls...), append(all.Commands, own.Commands...)
		if !slices.Equal(own.Addresses, all.Addresses[max(0, len(all.Addresses)-1):]) {
			all.Addresses = append(all.Addresses, own.Addresses...)
		}
		if own.Last.After(all.Last) {
			all.Last = own.Last
		}
	}
	return list
}

// command returns a command of core's about an instance, ready for a shell.
func command(provider, subcommand, address string) string {
	core := "terraform"
	if strings.HasPrefix(provider, "registry.opentofu.org/") {
		core = "tofu"
	}
	return core + " " + subcommand + " " + escape.ShellWord(address)
}

// inUnit returns a command that runs in the folder of a unit, if the log named one.
func inUnit(unit, command string) string {
	if unit == "" {
		return command
	}
	return "(cd -- " + escape.ShellWord(unit) + " && " + command + ")"
}
