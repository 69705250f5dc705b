package run

import (
	"testing"

	"github.com/tfshim/tfshim/internal/settings"
)

func TestOnlyALaterProcessOfAProviderSurelyNeedsUpstream(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	for _, step := range []struct {
		name, session, address string
		needs                  bool
	}{
		{"the first process", first, "a.io/b/c", false},
		{"the second", first, "a.io/b/c", true},
		{"the third", first, "a.io/b/c", true},
		{"another provider's first", first, "a.io/b/d", false},
		{"another run's first", second, "a.io/b/c", false},
		{"outside a run", "", "a.io/b/c", false},
		{"outside a run again", "", "a.io/b/c", false},
		{"after its run has ended", second + "/gone", "a.io/b/c", false},
	} {
		t.Setenv(varSession, step.session)
		if needs := PluginNeedsUpstream(settings.Read(), step.address); needs != step.needs {
			t.Errorf("%s: %t", step.name, needs)
		}
	}
}
