package trim

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/modules"
)

func (c Command) addConfiguration(types Types) error {
	dirs, err := modules.Dirs(c.Project)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		// The manifest still lists modules that are gone. Core stops by itself if it needs one of them.
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || !isConfiguration(entry.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return err
			}
			types.addWords(text)
		}
	}
	return nil
}

// isConfiguration accepts the files of both cores, and the query files that `validate -query` reads.
// Core passes over hidden files, such as an editor's lock.
func isConfiguration(name string) bool {
	endings := []string{".tf", ".tf.json", ".tofu", ".tofu.json", ".tfquery.hcl", ".tfquery.json"}
	return !strings.HasPrefix(name, ".") && slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}
