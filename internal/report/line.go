// Package report records what each rule did, as JSON lines that several processes append to one file, and sums such files up.
package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/tfshim/tfshim/internal/plaintext"
	"github.com/tfshim/tfshim/normalize"
)

// Version is the format version that every line carries.
const Version = 1

// SeenSuffix ends the name of the file beside a report that has the lines that are not repairs.
const SeenSuffix = ".seen"

const maxLine = 64 << 20

// Line is one line of a report. It holds paths, never values.
type Line struct {
	Version int `json:"version"`
	// Rule is where the verb's block starts, as FILE:LINE.
	Rule     string   `json:"rule"`
	Verb     string   `json:"verb"`
	Provider string   `json:"provider"`
	Type     string   `json:"type"`
	RPC      string   `json:"rpc,omitempty"`
	Paths    []string `json:"paths,omitempty"`
	// Kept lists what state holds, the configuration does not set and the rule leaves on the server.
	// A key that the user removed from the configuration is among them.
	Kept []string `json:"kept,omitempty"`

	// Lines from before these fields lack them.
	Time            time.Time `json:"time,omitzero"`
	Root            string    `json:"root,omitempty"`
	ProviderVersion string    `json:"provider_version,omitempty"`
	Reason          string    `json:"reason,omitempty"`
	// File and Digest are the verb's rules.Identity.
	File   string `json:"file,omitempty"`
	Digest string `json:"digest,omitempty"`

	// Seen is empty in a repair.
	Seen     Sighting             `json:"seen,omitempty"`
	Occasion normalize.Occasion   `json:"occasion,omitempty"`
	Needs    []normalize.Occasion `json:"needs,omitempty"`
}

// Sighting is what a process learnt of a verb, short of a repair.
type Sighting string

const (
	// loaded says that a process had no resource for the verb. Core may not have shown that process every resource.
	loaded Sighting = "loaded"
	// unmatched says that a process had no resource for the verb in a plan, where core shows every resource.
	unmatched Sighting = "unmatched"
	matched   Sighting = "matched"
	// arose says that Occasion, one of Needs, passed without a repair.
	arose Sighting = "arose"
	// changed says that a resource which has rules is to change. It appears only in a tally, and names no verb.
	changed Sighting = "changed"
)

func (l Line) isValid() bool {
	namesVerb := l.Rule != "" && l.Verb != ""
	return l.Version == Version && (namesVerb || l.Seen == changed)
}

// appendLines makes one write to a file opened for appending, which keeps the lines of different processes apart.
func appendLines(path string, lines []Line) error {
	if path == "" || len(lines) == 0 {
		return nil
	}
	var text bytes.Buffer
	for _, line := range lines {
		if err := json.NewEncoder(&text).Encode(line); err != nil {
			return fmt.Errorf("encoding a report line: %w", err)
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text.Bytes())
	return errors.Join(err, file.Close())
}

// Read adds reports, each with the file beside it, of which either may be missing. A file that is named twice counts once.
func (a *Audit) Read(paths ...string) error {
	read := map[string]bool{}
	for _, path := range paths {
		report := strings.TrimSuffix(path, SeenSuffix)
		if read[report] {
			continue
		}
		read[report] = true
		repairs, sightings := a.readFile(report), a.readFile(report+SeenSuffix)
		if errors.Is(repairs, fs.ErrNotExist) && errors.Is(sightings, fs.ErrNotExist) {
			return fmt.Errorf("there is neither %s nor %s", report, report+SeenSuffix)
		}
		for _, err := range []error{repairs, sightings} {
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

func (a *Audit) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return a.readLines(path, file)
}

// readLines notes a line that a killed process cut off, and refuses anything else that is not a report's.
func (a *Audit) readLines(name string, from io.Reader) error {
	lines := bufio.NewScanner(plaintext.NewReader(from))
	lines.Buffer(nil, maxLine)
	for number := 1; lines.Scan(); number++ {
		text := bytes.TrimSpace(lines.Bytes())
		var line Line
		err := json.Unmarshal(text, &line)
		switch {
		case len(text) == 0:
		case err != nil && !json.Valid(text) && bytes.HasPrefix(text, []byte(`{"version":`)):
			a.Damaged = append(a.Damaged, fmt.Sprintf("%s:%d", name, number))
		case err == nil && line.Version > Version:
			return fmt.Errorf("%s:%d: this line has format %d, and this tfshim reads format %d", name, number, line.Version, Version)
		case err != nil || !line.isValid():
			return fmt.Errorf("%s:%d: this is not a line of a tfshim report, which is one JSON object in UTF-8", name, number)
		default:
			a.add(line)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return nil
}
