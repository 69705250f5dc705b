// Command demo shows the released time provider failing an apply, the same apply passing with auto, and the rule that
// explain writes from that run. It exits 1 if any step ends otherwise.
package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfshim/tfshim/internal/lab"
)

//go:embed main.tf
var configuration []byte

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("demo: ", err)
	}
}

func run() error {
	l, err := lab.New()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "tfshim-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	sandbox, err := l.Sandbox(dir)
	if err != nil {
		return err
	}
	defer sandbox.Close()

	fmt.Println("Building tfshim, and fetching Terraform and the time provider if they are not cached.")
	_, err = sandbox.AddReleasedProvider("time")
	if err := errors.Join(err, sandbox.AddTool("terraform"), sandbox.AddProgram(lab.Tfshim())); err != nil {
		return err
	}
	d := demo{sandbox: sandbox}
	d.play()
	return d.err
}

// A demo does nothing more once a step has gone wrong.
type demo struct {
	sandbox *lab.Sandbox
	err     error
}

func (d *demo) play() {
	const change = "terraform apply -auto-approve -var days=90"

	d.heading("1. A configuration whose first apply passes")
	d.write("main.tf", configuration)
	d.passes(io.Discard, "terraform init", "successfully initialized")
	d.passes(io.Discard, "terraform apply -auto-approve", "2040-03-31")

	d.heading("2. Changing it fails, because of a bug in the provider")
	d.fails(change, "Provider produced inconsistent final plan")

	d.heading("3. The same apply, from the state before the failure, through tfshim and with no rule")
	d.rollBack()
	d.passes(os.Stdout, "tfshim run --auto -- "+change, "2040-05-30")

	d.heading("4. explain turns what auto did into a rule, and drafts rules for what auto leaves")
	d.passes(os.Stdout, "tfshim explain --write", "time/unknown-inputs")

	d.heading("5. Nothing is left to change, even without tfshim")
	d.passes(os.Stdout, "terraform plan -detailed-exitcode -var days=90", "No changes")
}

func (d *demo) heading(text string) {
	if d.err == nil {
		fmt.Printf("\n=== %s\n\n", text)
	}
}

func (d *demo) write(name string, content []byte) {
	if d.err == nil {
		fmt.Printf("$ cat %s\n%s\n", name, content)
		d.err = os.WriteFile(filepath.Join(d.sandbox.Dir, name), content, 0o644)
	}
}

// rollBack is needed because the failed apply stored the new input, and with a known input the bug does not show.
func (d *demo) rollBack() {
	if d.err == nil {
		fmt.Println("$ mv terraform.tfstate.backup terraform.tfstate")
		state := filepath.Join(d.sandbox.Dir, "terraform.tfstate")
		d.err = os.Rename(state+".backup", state)
	}
}

func (d *demo) passes(screen io.Writer, command, want string) {
	if d.err != nil {
		return
	}
	if output, err := d.command(screen, command); err != nil || !strings.Contains(output, want) {
		d.err = errors.Join(fmt.Errorf("%s should pass and say %q:\n%s", command, want, output), err)
	}
}

// fails shows only its first error, since core repeats that for each attribute.
func (d *demo) fails(command, want string) {
	if d.err != nil {
		return
	}
	output, err := d.command(io.Discard, command)
	if err == nil || !strings.Contains(output, want) {
		d.err = fmt.Errorf("%s should fail and say %q:\n%s", command, want, output)
		return
	}
	errs := strings.Split(output, "\nError: ")[1:]
	fmt.Printf("...\nError: %s\n(%d errors in all)\n", errs[0], len(errs))
}

func (d *demo) command(screen io.Writer, command string) (string, error) {
	fmt.Println("$", command)
	words := strings.Fields(command)
	cmd := d.sandbox.Command(words[0], words[1:]...)
	var output bytes.Buffer
	cmd.Stdout = io.MultiWriter(screen, &output)
	cmd.Stderr = cmd.Stdout
	err := cmd.Run()
	return output.String(), err
}
