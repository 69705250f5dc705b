package lab

import (
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// A Program is a main package of this module.
type Program struct {
	Package string // relative to the module's root, with slashes
	Race    bool
	Tags    []string
}

// Tfshim is the product.
func Tfshim() Program { return Program{Package: "cmd/tfshim"} }

// Fixture is the provider in internal/lab/fixture/name.
func Fixture(name string) Program { return Program{Package: "internal/lab/fixture/" + name} }

// Build returns the path of the built program. Each Lab builds it once. It lands under the checkout's bin directory,
// where the next build can skip linking if nothing has changed.
func (l *Lab) Build(p Program) (string, error) {
	variant := append([]string{"lab"}, p.Tags...)
	args := []string{"build", "-buildvcs=false", "-tags=" + strings.Join(p.Tags, ",")}
	if p.Race {
		variant, args = append(variant, "race"), append(args, "-race")
	}
	output := filepath.Join(l.Root, "bin", strings.Join(variant, "-"), p.Package, executable(path.Base(p.Package)))
	build, _ := l.builds.LoadOrStore(output, sync.OnceValue(func() error {
		cmd := exec.Command("go", append(args, "-o", output, "./"+p.Package)...)
		cmd.Dir = l.Root
		return locked(output+".lock", func() error { return run(cmd) })
	}))
	return output, build.(func() error)()
}
