// Package lab supplies what the tests, the demo and the benchmarks run against: released programs at pinned
// versions, builds of this module's own programs, sandboxes for Terraform, and servers on loopback.
package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// A Lab fetches and builds programs. Several goroutines, and several processes, may use one cache at once.
type Lab struct {
	// Root is the directory of this module's checkout.
	Root string

	cache    string
	conda    string // empty when no conda client is on PATH
	releases releaseSite
	builds   sync.Map // output path -> func() error
}

// New returns a Lab for the checkout that holds the working directory. Downloads are kept in $TFSHIM_LAB_CACHE, by
// default tfshim-lab in the user's cache directory.
func New() (*Lab, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, fmt.Errorf("find the checkout: %w", err)
	}
	l := &Lab{Root: filepath.Dir(strings.TrimSpace(string(goMod))), cache: os.Getenv("TFSHIM_LAB_CACHE")}
	if l.cache == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("set TFSHIM_LAB_CACHE: %w", err)
		}
		l.cache = filepath.Join(dir, "tfshim-lab")
	}
	l.cache, err = filepath.Abs(l.cache)
	if err != nil {
		return nil, err
	}
	for _, client := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(client); err == nil {
			l.conda = path
			break
		}
	}
	return l, nil
}

// T is the part of a test that [Check] needs.
type T interface {
	Skip(...any)
	Fatal(...any)
}

// Check ends the test if err is not nil. A [MissingError] skips it, except when CI=true.
func Check(t T, err error) {
	var missing *MissingError
	switch {
	case err == nil:
	case errors.As(err, &missing) && os.Getenv("CI") != "true":
		t.Skip(err)
	default:
		t.Fatal(err)
	}
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// run runs a command whose output matters only when it fails.
func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
