package explain

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/tfshim/tfshim/internal/rules"
)

// Append adds text to the end of a rules file, or makes the file. What is there stays byte for byte, since it may hold
// pasted paths that an HCL writer would not accept. A link stays a link.
func Append(path, text string) error {
	old, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return os.WriteFile(path, []byte(text), 0o644)
	}
	if err != nil {
		return err
	}
	whole := appended(old, text)
	if _, err := rules.Parse(path, whole); err != nil {
		return fmt.Errorf("%s is left as it was, since it would not load with the new rules: %w", path, err)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return atomic.WriteFile(target, bytes.NewReader(whole))
}

func appended(old []byte, text string) []byte {
	content := strings.ReplaceAll(strings.TrimPrefix(string(old), "\ufeff"), "\r\n", "\n")
	switch {
	case content == "" || strings.HasSuffix(content, "\n\n"):
	case strings.HasSuffix(content, "\n"):
		text = "\n" + text
	default:
		text = "\n\n" + text
	}
	if bytes.Contains(old, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return append(old, text...)
}
