package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/panics"
	"github.com/tfshim/tfshim/internal/plaintext"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// maxLine leaves room for the largest recorded call to grow as JSON.
const maxLine = 256 << 20

// Trace is a folder that was recorded, or one file: an export, or a single process.
type Trace struct {
	// key reads the key that its values were masked with.
	key   func() (mask.Key, error)
	files []string
	// mask is set where kept values must be masked as they are read.
	mask  bool
	names mask.Names
	only  *narrowing
	// tolerant turns a damaged file into a Gap, not an error. It is for a recording, which no user is expected to mend.
	tolerant bool
	// superseded holds the files of the commands before a recording's last plan.
	superseded map[string]bool
	// gaps are known from the recording's folders, before any file is read.
	gaps []Gap
}

// Visitor is told of each process and of its calls in the order that they ended. Any of its functions may be nil.
type Visitor struct {
	Process func(*Process) error
	Call    func(*Call) error
	// Done comes after a process's last call.
	Done func(*Process) error
	// Gap comes after the last process. A process that was cut off, or that found the recording full, is no Gap: see its Ended and Full.
	Gap func(*Gap) error

	schema func(*typeSchema) error
}

// Open finds the files of a trace.
func Open(path string) (*Trace, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("opening the trace: %w", err)
	}
	if !info.IsDir() {
		return &Trace{key: func() (mask.Key, error) { return readKey(filepath.Dir(path)) }, files: []string{path}}, nil
	}
	files, err := filesIn(path)
	if err != nil {
		return nil, fmt.Errorf("opening the trace: %w", err)
	}
	if len(files) == 0 {
		// A recording that was copied from another machine has its files one level down.
		if t, found := (Recording{Dir: path}).Open(); found {
			t.key = func() (mask.Key, error) { return readKey(path) }
			return t, nil
		}
		return nil, fmt.Errorf("%s holds no trace; record one with: tfshim run --trace %[1]s -- terraform apply", path)
	}
	return &Trace{key: func() (mask.Key, error) { return readKey(path) }, files: files}, nil
}

// filesIn passes over others' files, such as a report or an export.
func filesIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var files []string
	for _, entry := range entries {
		if ours, _ := filepath.Match("????????T??????.?????????-*"+extension, entry.Name()); ours {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files, err
}

// Comparable returns the trace with all its values masked if some of its processes masked theirs,
// so that a plan recorded with values can be compared with an apply recorded without. It also gathers the Names of all processes.
func (t *Trace) Comparable() (*Trace, error) {
	masked := *t
	masked.names = mask.Names{}
	maps.Copy(masked.names, t.names)
	errSeen := errors.New("the first line is enough")
	for _, name := range t.files {
		first := &reader{Trace: t, Visitor: Visitor{Process: func(p *Process) error {
			masked.mask = masked.mask || p.Command == "" && !p.Values
			maps.Copy(masked.names, p.Names)
			return errSeen
		}}}
		err := first.open(name)
		if err != nil && !errors.Is(err, errSeen) {
			return nil, err
		}
	}
	return &masked, nil
}

// Read holds one line at a time, and the schemas of one process.
func (t *Trace) Read(visitor Visitor) error {
	r := &reader{Trace: t, Visitor: t.only.filter(visitor)}
	for _, name := range t.files {
		if err := r.open(name); err != nil {
			return err
		}
	}
	if r.processes == 0 {
		return fmt.Errorf("%s:1: the trace is incomplete or damaged, and has no whole line", t.files[0])
	}
	for _, gap := range slices.Concat(t.gaps, r.found) {
		if err := visit(visitor.Gap, &gap); err != nil {
			return err
		}
	}
	return nil
}

type reader struct {
	*Trace
	Visitor
	processes int
	process   *Process
	// key is set while a process's values are being masked.
	key     mask.Key
	schemas map[typeName]schema.Object
	begun   map[int]*Call
	// name is the file that is being read.
	name  string
	found []Gap
}

// damage is a fault in a file, as against an error that a Visitor returns.
type damage struct{ error }

func (r *reader) open(name string) error {
	before := r.processes
	r.name = name
	err := r.lines(name)
	_, damaged := errors.AsType[damage](err)
	empty := err == nil && r.processes == before
	if empty || damaged && r.tolerant {
		r.found = append(r.found, Gap{"the file " + filepath.Base(name) + " is empty or damaged", r.superseded[name]})
		// The calls that had begun may well have ended.
		clear(r.begun)
		err = nil
	}
	if err != nil {
		return err
	}
	return r.finish()
}

func (r *reader) lines(name string) error {
	from, err := os.Open(name)
	if err != nil {
		return damage{fmt.Errorf("reading the trace: %w", err)}
	}
	defer func() { _ = from.Close() }()
	lines := bufio.NewScanner(plaintext.NewReader(from))
	lines.Buffer(nil, maxLine)
	whole := true
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, text, err := bufio.ScanLines(data, atEOF)
		whole = advance == 0 || data[advance-1] == '\n'
		return advance, text, err
	})
	number := 1
	for ; lines.Scan(); number++ {
		text, source := lines.Bytes(), fmt.Sprintf("%s:%d", name, number)
		var l line
		switch err := parseLine(text, &l); {
		case len(bytes.TrimSpace(text)) == 0:
		case !whole && r.isCutOff(text):
		case l.Format < 0 || l.Format > Format:
			return fmt.Errorf("%s: the trace has format %d, and this tfshim reads formats 1 to %d", source, l.Format, Format)
		case r.process == nil && (l.Process == nil || l.Format == 0):
			return damage{fmt.Errorf("%s: this is not a trace from tfshim", source)}
		case err != nil:
			return damage{fmt.Errorf("%s: the line is damaged: %w", source, err)}
		default:
			if err := r.line(source, l); err != nil {
				return err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return damage{fmt.Errorf("%s:%d: %w", name, number, err)}
	}
	return nil
}

// isCutOff reports whether a last line with no line end is what a killed process left of a line, and not some other file's text.
func (r *reader) isCutOff(text []byte) bool {
	const start = `{"format"`
	inTrace := r.process != nil || bytes.HasPrefix(text, []byte(start[:min(len(text), len(start))]))
	return inTrace && !json.Valid(text)
}

// parseLine also fails where go-cty panics on a type.
func parseLine(text []byte, l *line) (err error) {
	if panics.Catch(func() { err = json.Unmarshal(text, l) }) != nil {
		return errors.New("a type is not valid")
	}
	return err
}

func (r *reader) line(source string, l line) (err error) {
	switch {
	case l.Process != nil:
		if err := r.finish(); err != nil {
			return err
		}
		l.Process.Format, l.Process.Superseded = l.Format, r.superseded[r.name]
		return r.begin(source, l.Process)
	case l.Schema != nil:
		r.schemas[l.Schema.typeName], err = l.Schema.Fields.decode()
		if err != nil {
			return damage{fmt.Errorf("%s: %w", source, err)}
		}
		return visit(r.schema, l.Schema)
	case l.Begin != nil:
		r.begun[l.Begin.Number] = &Call{Number: l.Begin.Number, RPC: l.Begin.RPC, Type: l.Begin.Type, Exchange: Exchange{At: l.Begin.At}, Unfinished: true, source: source}
	case l.Call != nil:
		delete(r.begun, l.Call.Number)
		l.Call.source = source
		return r.call(l.Call)
	case l.Full:
		r.process.Full = true
		clear(r.begun)
	case l.Gap != nil:
		r.found = append(r.found, *l.Gap)
	case l.End != nil:
		r.process.Took, r.process.Ended = l.End.Took, true
	}
	return nil
}

func (r *reader) begin(source string, p *Process) (err error) {
	r.processes++
	p.Number = r.processes
	r.process, r.key, r.schemas, r.begun = p, nil, map[typeName]schema.Object{}, map[int]*Call{}
	if r.mask && p.Values {
		r.key, err = r.Trace.key()
		if err != nil || r.key.Name() != p.Key {
			return fmt.Errorf("%s: masking these values takes the key that they were recorded with, and the file %q beside the trace is not it", source, keyFile)
		}
		p.Values = false
	}
	return visit(r.Process, p)
}

func (r *reader) call(c *Call) error {
	kind, _ := kindOf(c.RPC)
	c.Process, c.Schema = r.process, r.schemas[typeName{kind, c.Type}]
	c.names = r.names
	r.process.ProviderUnknown = r.process.ProviderUnknown || c.RPC == wire.Configure && c.Request.Unknown
	r.process.CoreVersion = cmp.Or(r.process.CoreVersion, c.Request.CoreVersion)
	r.process.Took = max(r.process.Took, c.At+c.Took)
	if r.key != nil {
		if err := c.dropValues(r.key); err != nil {
			return err
		}
	}
	return visit(r.Call, c)
}

func (r *reader) finish() error {
	if r.process == nil {
		return nil
	}
	for _, number := range slices.Sorted(maps.Keys(r.begun)) {
		if err := r.call(r.begun[number]); err != nil {
			return err
		}
	}
	done := r.process
	r.process = nil
	return visit(r.Done, done)
}

func visit[T any](visitor func(*T) error, subject *T) error {
	if visitor == nil {
		return nil
	}
	return visitor(subject)
}

// ID names a call within its trace, as PROCESS.CALL.
func (c *Call) ID() string { return fmt.Sprintf("%d.%d", c.Process.Number, c.Number) }
