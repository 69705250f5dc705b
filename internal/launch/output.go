package launch

import (
	"bytes"
	"io"
	"sync"
)

// Output takes upstream's text to core by the ways that it would go without the shim.
// Nothing is parsed: core reads the log levels and the panic traces itself.
type Output struct {
	// log is the process's own stderr, which carries logs and panic traces.
	log lineWriter
	// stdout and stderr are what a provider prints once it is serving, which go-plugin carries over gRPC.
	stdout, stderr lineWriter
}

// NewOutput takes the real stderr, before go-plugin replaces os.Stderr.
func NewOutput(stderr io.Writer) *Output {
	return &Output{lineWriter{to: stderr}, lineWriter{to: stderr}, lineWriter{to: stderr}}
}

func (o *Output) attach(stdout, stderr io.Writer) {
	o.stdout.redirect(stdout)
	o.stderr.redirect(stderr)
}

const maxHeld = 64 << 10

// lineWriter writes a line in one piece. go-plugin hands over the text and the line end apart.
type lineWriter struct {
	mu   sync.Mutex
	to   io.Writer
	held []byte
}

func (w *lineWriter) redirect(to io.Writer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.to = to
}

func (w *lineWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.held = append(w.held, text...)
	if bytes.IndexByte(text, '\n') < 0 && len(w.held) < maxHeld {
		return len(text), nil
	}
	_, err := w.to.Write(w.held)
	w.held = w.held[:0]
	return len(text), err
}
