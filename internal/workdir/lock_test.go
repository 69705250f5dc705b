package workdir

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/lab/must"
	"github.com/tfshim/tfshim/internal/lab/sample"
)

func TestHashEditsKeepTheLockFileSortedAndUndoExactly(t *testing.T) {
	clean := "# header\n\n" + sample.LockEntry(sample.TimeAddress, "h1:m")
	for name, text := range map[string]string{
		"as init writes it":      clean,
		"CRLF":                   strings.ReplaceAll(clean, "\n", "\r\n"),
		"a byte-order mark":      "\ufeff" + clean,
		"the list on one line":   strings.NewReplacer("[\n    ", "[", ",\n    ", ", ", ",\n  ]", "]").Replace(clean),
		"comments between items": strings.Replace(clean, `"h1:m",`, `"h1:m", # linux`, 1),
	} {
		for _, hash := range []string{"h1:a", "h1:z", "zz:last"} {
			t.Run(name+"/"+hash, func(t *testing.T) {
				project := NewProject(t.TempDir(), "")
				must.Write(t, project.LockFile(), text)
				for range 2 {
					must.Succeed(t, project.editHashes(sample.TimeAddress, hash, withHash))
				}
				locked, err := project.Locked()
				must.Succeed(t, err)
				if want := slices.Sorted(slices.Values([]string{"h1:m", "zh:00", hash})); !slices.Equal(locked[0].hashes, want) {
					t.Errorf("hashes are %q, want %q", locked[0].hashes, want)
				}
				must.Succeed(t, project.editHashes(sample.TimeAddress, hash, withoutHash))
				if got := must.Read(t, project.LockFile()); got != text {
					t.Errorf("after undoing:\n%s", got)
				}
			})
		}
	}
}

func TestHashEditsNeverSwitchCheckingOnOrOff(t *testing.T) {
	project := NewProject(t.TempDir(), "")
	const entry = "provider \"hashicorp/time\" {\n  version = \"1.2.0\"\n"
	must.Write(t, project.LockFile(), entry+"}\n")
	must.Succeed(t, project.editHashes(sample.TimeAddress, "h1:a", withHash))
	if strings.Contains(must.Read(t, project.LockFile()), "h1:a") {
		t.Error("an entry that accepted any package now has a hash")
	}
	must.Write(t, project.LockFile(), entry+"  hashes = [\"h1:a\"]\n}\n")
	must.Succeed(t, project.editHashes(sample.TimeAddress, "h1:a", withoutHash))
	if !strings.Contains(must.Read(t, project.LockFile()), "h1:a") {
		t.Error("the only hash was removed")
	}
}

func TestBadLockFilesGiveFileAndLine(t *testing.T) {
	good := sample.LockEntry(sample.TimeAddress, "h1:m")
	for name, text := range map[string]string{
		"a merge conflict":         "<<<<<<< HEAD\n" + good,
		"no version":               "provider \"a/b\" {}\n",
		"a path for a version":     strings.Replace(good, "1.2.0", "../../x", 1),
		"a path for an address":    sample.LockEntry("../../x", "h1:m"),
		"a number for a hash":      strings.Replace(good, `"h1:m"`, "1", 1),
		"a string for all of them": "provider \"a/b\" {\n  version = \"1.0.0\"\n  hashes = \"h1:m\"\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			project := NewProject(t.TempDir(), "")
			must.Write(t, project.LockFile(), text)
			_, err := project.Locked()
			must.FailWith(t, err, ".terraform.lock.hcl:1")
		})
	}
}
