package trim

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfshim/tfshim/internal/rewrite"
)

// Decision is one plugin's view of which types a command keeps. Core asks one process for a schema and sends its calls
// to others, while state and files change, so the decision is made once and shared in a file.
type Decision struct {
	// File is the same for all plugins of the command, in a folder that holds only such files.
	File    string
	Command Command

	once  sync.Once
	types Types
}

// outcome is the text of a Decision's file. It has Types, or the Obstacle that keeps every schema whole.
type outcome struct {
	Types    Types  `json:"types"`
	Obstacle string `json:"obstacle,omitempty"`
}

// Make returns the types to keep, and finds them if no other plugin has. It is for a plugin that is asked for a schema.
func (d *Decision) Make(ctx context.Context) Types {
	// A decision that cannot be shared leaves no file, and then nothing is trimmed.
	_ = os.Mkdir(filepath.Dir(d.File), 0o700)
	_ = rewrite.File(d.File, func(old []byte, exists bool) ([]byte, error) {
		if exists {
			return old, nil
		}
		types, err := d.Command.TypesInUse(ctx)
		if err != nil {
			return json.Marshal(outcome{Obstacle: err.Error()})
		}
		return json.Marshal(outcome{Types: types})
	})
	return d.Made()
}

// Made returns the types that were kept in the schema that core got.
func (d *Decision) Made() Types {
	d.once.Do(func() { d.types = readOutcome(d.File).Types })
	return d.types
}

func readOutcome(path string) outcome {
	var read outcome
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &read) != nil {
		return outcome{}
	}
	return read
}

// Obstacles says why nothing was trimmed, for the commands whose decisions are in dir.
func Obstacles(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var obstacles []string
	for _, entry := range entries {
		if obstacle := readOutcome(filepath.Join(dir, entry.Name())).Obstacle; obstacle != "" {
			obstacles = append(obstacles, obstacle)
		}
	}
	slices.Sort(obstacles)
	return slices.Compact(obstacles)
}
