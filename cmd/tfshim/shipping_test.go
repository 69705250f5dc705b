//go:build unix

package main

import (
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfshim/tfshim/internal/lab"
)

// TestShipping installs tfshim as a user would, deletes the sources, and has it repair the time provider.
func TestShipping(t *testing.T) {
	if testing.Short() {
		t.Skip("builds release archives")
	}
	t.Parallel()
	l, err := lab.New()
	lab.Check(t, err)
	sources, prefix, unpacked := t.TempDir(), filepath.Join(t.TempDir(), "my tools"), t.TempDir()
	origin, clone := filepath.Join(sources, "origin"), filepath.Join(sources, "clone")
	publish(t, l.Root, origin, "v1.2.3")
	succeed(t, sources, "git", "clone", "-q", "file://"+origin, clone)
	succeed(t, clone, "make", "install", "PREFIX="+prefix)

	platform := runtime.GOOS + "_" + runtime.GOARCH
	var sums []string
	for _, checkout := range []string{origin, clone} {
		succeed(t, checkout, "make", "dist", "PLATFORMS="+platform)
		sums = append(sums, succeed(t, checkout, "cat", "dist/SHA256SUMS"))
	}
	if sums[0] != sums[1] {
		t.Errorf("two checkouts give different archives:\n%s%s", sums[0], sums[1])
	}
	if runtime.GOOS == "linux" {
		succeed(t, filepath.Join(clone, "dist"), "sha256sum", "-c", "SHA256SUMS")
	}
	succeed(t, unpacked, "tar", "-xzf", filepath.Join(clone, "dist", "tfshim_1.2.3_"+platform+".tar.gz"))
	lab.Check(t, os.RemoveAll(sources))
	build, err := buildinfo.ReadFile(filepath.Join(unpacked, "tfshim"))
	lab.Check(t, err)
	for _, module := range append(build.Deps, &debug.Module{Path: "go"}) {
		if texts, _ := filepath.Glob(filepath.Join(unpacked, "licenses", module.Path, "LICEN*")); len(texts) == 0 {
			t.Errorf("the archive lacks the licence of %s", module.Path)
		}
	}

	for name, dir := range map[string]string{"from a git URL": filepath.Join(prefix, "bin"), "from an archive": unpacked} {
		t.Run(name, func(t *testing.T) {
			if got := succeed(t, dir, "./tfshim", "version"); !strings.HasPrefix(got, "tfshim v1.2.3 ") {
				t.Errorf("the version is %q", got)
			}
			repairsTime(t, l, filepath.Join(dir, "tfshim"))
		})
	}
}

// publish makes a tagged repository of the working tree, which may have changes or no history.
func publish(t *testing.T, root, dir, tag string) {
	entries, err := os.ReadDir(root)
	lab.Check(t, err)
	lab.Check(t, os.Mkdir(dir, 0o755))
	for _, entry := range entries {
		if name := entry.Name(); name == ".gitignore" || name != "bin" && name != "dist" && !strings.HasPrefix(name, ".") {
			succeed(t, root, "cp", "-R", name, dir)
		}
	}
	git := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false", "-c", "tag.gpgSign=false"}
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "Release"}, {"tag", tag}} {
		succeed(t, dir, "git", append(git, args...)...)
	}
}

func succeed(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func repairsTime(t *testing.T, l *lab.Lab, tfshim string) {
	sandbox, err := l.Sandbox(t.TempDir())
	lab.Check(t, err)
	defer sandbox.Close()
	lab.Check(t, sandbox.AddTool("terraform"))
	_, err = sandbox.AddReleasedProvider("time")
	lab.Check(t, err)
	lab.Check(t, os.Symlink(tfshim, filepath.Join(sandbox.Bin, "tfshim")))
	project, err := txtar.ParseFile(filepath.Join(l.Root, "testdata", "time-unknown-input.txtar"))
	lab.Check(t, err)
	lab.Check(t, txtar.Write(project, sandbox.Dir))

	for _, step := range []struct{ command, says string }{
		{"terraform init", "successfully initialized"},
		{"terraform apply -auto-approve", "Apply complete!"},
		{"terraform apply -auto-approve -var hours=30", "inconsistent final plan"},
		{"tfshim run -- terraform apply -auto-approve -var hours=1", "Apply complete!"},
		{"tfshim run -- terraform plan -var hours=1", "No changes."},
	} {
		words := strings.Fields(step.command)
		if output, err := sandbox.Command(words[0], words[1:]...).CombinedOutput(); !strings.Contains(string(output), step.says) {
			t.Fatalf("%s does not say %q: %v\n%s", step.command, step.says, err, output)
		}
	}
}
