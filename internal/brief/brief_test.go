package brief

import (
	"strings"
	"testing"
)

func TestListsAndLines(t *testing.T) {
	for name, test := range map[string]struct{ entries, list, lines string }{
		"nothing stays nothing":        {"", "", ""},
		"a list at the limit is whole": {"a b", "a, b", "a|b"},
		"the rest is counted":          {"a b c d e", "a, b and 3 more", "a|b|- and 3 more"},
	} {
		entries := strings.Fields(test.entries)
		list, lines := List(entries, 2), strings.Join(Lines(entries, 2, "- "), "|")
		if list != test.list || lines != test.lines || strings.Join(entries, " ") != test.entries {
			t.Errorf("%s: got %q and %q, and the entries are now %q", name, list, lines, entries)
		}
	}
}
