// Command bench times whole commands without and with tfshim, in turns, and prints the ratios as a Markdown table.
// A second table has the cost of reading traces and logs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/tfshim/tfshim/internal/lab"
	"github.com/tfshim/tfshim/internal/lab/mock"
)

// settle is how old a provider's files must be for tfshim to keep their checksum.
const settle = 3 * time.Second

// maxSlowRounds is for the rows in which one run takes a minute or more.
const maxSlowRounds = 1

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 9, "timed runs of each side")
	only := flag.String("only", ".", "a regular expression on the rows' names")
	cli := flag.String("cli", "terraform", "a pinned CLI, such as opentofu or terraform=1.5.7")
	flag.Parse()
	if err := run(max(1, *rounds), *only, *cli); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(rounds int, only, cli string) error {
	l, labErr := lab.New()
	wanted, patternErr := regexp.Compile(only)
	core, cliErr := lab.Pinned(cli)
	if err := errors.Join(labErr, patternErr, cliErr); err != nil {
		return err
	}
	google := httptest.NewServer(mock.Google())
	defer google.Close()
	aws := httptest.NewServer(mock.AWS())
	defer aws.Close()
	backend := httptest.NewServer(mock.Backend())
	defer backend.Close()

	printHeader := sync.OnceFunc(func() {
		fmt.Println("| Work | Baseline | With the shim | Wall | CPU | Shim's own CPU | Shim's peak memory | Core's peak memory |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	})
	for _, p := range projects(google.URL, backend.URL) {
		p.rows = slices.DeleteFunc(p.rows, func(r row) bool { return !wanted.MatchString(r.name) })
		if len(p.rows) == 0 {
			continue
		}
		printHeader()
		if err := p.measure(l, core, rounds, []string{"AWS_ENDPOINT_URL=" + aws.URL}); err != nil {
			return err
		}
	}
	if !wanted.MatchString(readingName) {
		return nil
	}
	return project{provider: "time", files: offsets(readResources)}.within(l, core, nil, (*bench).reading)
}

func (p project) measure(l *lab.Lab, core lab.Tool, rounds int, variables []string) error {
	if p.provider == kubernetes {
		// The provider's own rate limit makes each run take over a minute, and much the same each time.
		rounds = min(rounds, maxSlowRounds)
	}
	return p.within(l, core, variables, func(b *bench) error {
		for _, r := range p.rows {
			if err := b.compare(r, rounds); err != nil {
				return err
			}
		}
		return nil
	})
}

// within does work in a sandbox that holds the project.
func (p project) within(l *lab.Lab, core lab.Tool, variables []string, work func(*bench) error) error {
	dir, err := os.MkdirTemp("", "tfshim-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	sandbox, err := l.Sandbox(dir)
	if err != nil {
		return err
	}
	defer sandbox.Close()
	_, err = sandbox.AddReleasedProvider(p.provider)
	err = errors.Join(err, sandbox.AddTool(core.String()), sandbox.AddProgram(lab.Tfshim()))
	for name, text := range p.files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	}
	if slices.ContainsFunc(p.rows, func(r row) bool { return r.shimmed.terragrunt }) {
		err = errors.Join(err, addTerragrunt(sandbox, core.Command()))
	}
	if err != nil {
		return err
	}
	if p.provider == kubernetes {
		kube, err := l.StartKube("")
		if err != nil {
			return err
		}
		defer kube.Close()
		if err := os.Symlink(kube.Kubeconfig, filepath.Join(dir, "kubeconfig")); err != nil {
			return err
		}
	}
	time.Sleep(settle)
	return work(&bench{sandbox: sandbox, core: core.Command(), variables: variables})
}
