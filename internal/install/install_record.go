package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfshim/tfshim/internal/disk"
)

const recordFormat = 1

// record says what `install` did to each config file, by the file's path.
type record struct {
	Format int             `json:"format"`
	Edits  map[string]edit `json:"edits"`
}

type edit struct {
	// Inserted is the one piece of text that was added. It holds nothing of the user's.
	Inserted string `json:"inserted"`
	// Created says that the file did not exist before.
	Created bool `json:"created,omitempty"`
}

func (u User) installDir() string {
	return filepath.Join(u.Home, ".tfshim")
}

func (u User) recordPath() string {
	return filepath.Join(u.installDir(), "install.json")
}

func (u User) overridesDir() string {
	return filepath.Join(u.installDir(), "overrides")
}

// isInstalled says whether an override's folder is one that `install` makes.
func (u User) isInstalled(dir string) bool {
	return strings.HasPrefix(filepath.Clean(dir), u.overridesDir()+string(filepath.Separator))
}

func (u User) readRecord() (record, error) {
	read := record{Format: recordFormat}
	text, err := os.ReadFile(u.recordPath())
	if err == nil {
		err = json.Unmarshal(text, &read)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return record{}, fmt.Errorf("reading %s: %w. Delete the file; `tfshim uninstall` works without it", u.recordPath(), err)
	}
	if read.Format != recordFormat {
		return record{}, fmt.Errorf("%s has format %d, and this tfshim reads format %d: use the tfshim that wrote it",
			u.recordPath(), read.Format, recordFormat)
	}
	if read.Edits == nil {
		read.Edits = map[string]edit{}
	}
	return read, nil
}

func (u User) writeRecord(r record) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return disk.Replace(u.recordPath(), append(text, '\n'))
}
