package workdir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfshim/tfshim/internal/disk"
)

// A wrapped package, for a provider whose executable is NAME:
//
//	NAME                        a copy of the shim
//	tfshim-upstream/NAME.json   the WrapRecord
//	tfshim-upstream/NAME/       the provider's package as it was
//
// NAME is in every path so that several providers can share a -plugin-dir.
const (
	WrapDir    = "tfshim-upstream"
	WrapFormat = 1
)

// WrapRecord describes a wrap. It holds nothing of the machine that wrote it: runners must arrive at the same checksum.
type WrapRecord struct {
	Format  int    `json:"format"`
	Address string `json:"address"`
	Version string `json:"version,omitempty"`
	Hash    string `json:"hash"`
	// Rules is the digest of the provider's rules, so that other rules give another checksum and core refuses a saved plan.
	// It is nil in a package that serves any rules, as one from `wrap --out` does.
	Rules *string `json:"rules,omitempty"`
}

// WrapInnerDir returns the folder that holds the provider's own package, for the shim at executable.
func WrapInnerDir(executable string) string {
	return filepath.Join(filepath.Dir(executable), WrapDir, filepath.Base(executable))
}

// WrapRecordPath returns the file of the WrapRecord, for the shim at executable.
func WrapRecordPath(executable string) string {
	return WrapInnerDir(executable) + ".json"
}

func readWrapRecord(executable string) (record WrapRecord, found bool, err error) {
	text, err := os.ReadFile(WrapRecordPath(executable))
	if errors.Is(err, fs.ErrNotExist) {
		return record, false, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &record)
	}
	if err == nil && record.Format != WrapFormat {
		err = fmt.Errorf("it has format %d, and this tfshim reads format %d", record.Format, WrapFormat)
	}
	if err != nil {
		return record, true, fmt.Errorf("reading %s: %w", WrapRecordPath(executable), err)
	}
	return record, true, nil
}

// CheckWrap fails if executable is a wrap that was made under other rules. digest is that of the rules that apply now.
func (p Project) CheckWrap(executable, address, digest string) error {
	record, _, err := readWrapRecord(disk.Under(p.Dir, executable))
	if err != nil || record.Rules == nil || *record.Rules == digest {
		return err
	}
	return fmt.Errorf("%s was wrapped under other rules than those that apply now. Run `tfshim wrap` again, "+
		"with the same TFSHIM_RULES, TFSHIM_AUTO and TFSHIM_DISABLE as this command. A plan that was saved under the old rules must be made again", address)
}
