// Package report records which rules fired, as JSON lines that several processes append to one file.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
)

// Version is the format version that every line carries.
const Version = 1

// Repair is one line of a report. It holds paths, never values.
type Repair struct {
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
}

// Log writes the user's report and the tally that `tfshim run` sums up. Either path may be empty.
type Log struct {
	report, tally string
	mu            sync.Mutex
	matched       map[[2]string]bool
}

// NewLog returns a Log. It touches no file until there is something to write.
func NewLog(report, tally string) *Log {
	return &Log{report: report, tally: tally, matched: map[[2]string]bool{}}
}

// Matched notes in the tally that a rule had a resource to work on. Such a line has no RPC.
func (l *Log) Matched(rule Repair) error {
	key := [2]string{rule.Rule, rule.Verb}
	l.mu.Lock()
	seen := l.matched[key]
	l.matched[key] = true
	l.mu.Unlock()
	if seen {
		return nil
	}
	return appendLine(l.tally, rule)
}

// Fired records a repair.
func (l *Log) Fired(repair Repair) error {
	return errors.Join(appendLine(l.report, repair), appendLine(l.tally, repair))
}

// appendLine makes one write to a file opened for appending, which keeps the lines of different processes apart.
func appendLine(path string, repair Repair) error {
	if path == "" {
		return nil
	}
	repair.Version = Version
	line, err := json.Marshal(repair)
	if err != nil {
		return fmt.Errorf("encoding a report line: %w", err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}
