// Package brief shortens a list for a message: the first few entries, and a count of the rest.
package brief

import (
	"fmt"
	"slices"
	"strings"
)

// List joins at most most names with commas, as in "a, b and 3 more".
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " " + more(len(names)-most)
}

// Lines returns at most most lines. If it leaves any out, it adds a line that starts with prefix and counts them.
func Lines(lines []string, most int, prefix string) []string {
	if len(lines) <= most {
		return lines
	}
	return append(slices.Clip(lines[:most]), prefix+more(len(lines)-most))
}

func more(count int) string { return fmt.Sprintf("and %d more", count) }
