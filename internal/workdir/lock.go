package workdir

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/disk"
)

// Locked is a provider's entry in the dependency lock file.
type Locked struct {
	Address string
	Version string
	hashes  []string
	// hashRanges says where each of hashes stands in the file.
	hashRanges []hcl.Range
}

// LockFile returns the path of the dependency lock file.
func (p Project) LockFile() string {
	return filepath.Join(p.Dir, ".terraform.lock.hcl")
}

// Locked lists the lock file's providers in its order. A project with no lock file has none.
func (p Project) Locked() ([]Locked, error) {
	text, err := os.ReadFile(p.LockFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parseLock(text, p.LockFile())
}

func parseLock(text []byte, path string) ([]Locked, error) {
	file, diags := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, fmt.Errorf("reading the lock file: %w", diags)
	}
	var locked []Locked
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if block.Type != "provider" {
			continue
		}
		provider, err := parseLocked(block)
		if err != nil {
			return nil, fmt.Errorf("reading the lock file: %s:%d: %w", path, block.TypeRange.Start.Line, err)
		}
		locked = append(locked, provider)
	}
	return locked, nil
}

// parseLocked is strict about the address and the version, since both become parts of a path.
func parseLocked(block *hclsyntax.Block) (Locked, error) {
	if len(block.Labels) != 1 || block.Body.Attributes["version"] == nil {
		return Locked{}, errors.New("a provider block needs one address and a version")
	}
	address, err := tfaddr.ParseProviderSource(block.Labels[0])
	if err != nil {
		return Locked{}, err
	}
	provider := Locked{Address: address.String()}
	provider.Version, err = StringOf(block.Body.Attributes["version"].Expr)
	if err != nil {
		return Locked{}, err
	}
	if _, err := version.NewVersion(provider.Version); err != nil {
		return Locked{}, err
	}
	hashes := block.Body.Attributes["hashes"]
	if hashes == nil {
		return provider, nil
	}
	items, diags := hcl.ExprList(hashes.Expr)
	if diags.HasErrors() {
		return Locked{}, errors.New("hashes must be a list")
	}
	for _, item := range items {
		hash, err := StringOf(item)
		if err != nil {
			return Locked{}, err
		}
		provider.hashes = append(provider.hashes, hash)
		provider.hashRanges = append(provider.hashRanges, item.Range())
	}
	return provider, nil
}

// StringOf returns the text of an expression that is a constant string.
func StringOf(expr hcl.Expression) (string, error) {
	value, diags := expr.Value(nil)
	if diags.HasErrors() || value.Type() != cty.String || value.IsNull() {
		return "", fmt.Errorf("line %d needs a quoted string", expr.Range().Start.Line)
	}
	return value.AsString(), nil
}

// AddHash adds a checksum to a provider's entry in the lock file, unless the entry has none and so accepts any package.
func (p Project) AddHash(address, hash string) error { return p.editHashes(address, hash, withHash) }

// RemoveHash takes a checksum out of a provider's entry in the lock file, unless it is the entry's only one.
func (p Project) RemoveHash(address, hash string) error {
	return p.editHashes(address, hash, withoutHash)
}

// editHashes applies withHash or withoutHash to one provider's entry.
func (p Project) editHashes(address, hash string, edit func([]byte, Locked, string) []byte) error {
	text, err := os.ReadFile(p.LockFile())
	if err != nil {
		return err
	}
	locked, err := parseLock(text, p.LockFile())
	if err != nil {
		return err
	}
	provider, ok := FindLocked(locked, address)
	if !ok {
		return fmt.Errorf("%s has no entry for %s", p.LockFile(), address)
	}
	if edited := edit(text, provider, hash); !bytes.Equal(edited, text) {
		return disk.Replace(p.LockFile(), edited)
	}
	return nil
}

// FindLocked returns the entry for an address.
func FindLocked(locked []Locked, address string) (Locked, bool) {
	if i := slices.IndexFunc(locked, func(l Locked) bool { return l.Address == address }); i >= 0 {
		return locked[i], true
	}
	return Locked{}, false
}

// withHash adds a hash where `init` would sort it, spaced like its neighbour.
// An entry with no hashes accepts any package, and must go on doing so.
func withHash(text []byte, provider Locked, hash string) []byte {
	if len(provider.hashes) == 0 || slices.Contains(provider.hashes, hash) {
		return text
	}
	if next := slices.IndexFunc(provider.hashes, func(h string) bool { return h > hash }); next >= 0 {
		at := provider.hashRanges[next].Start.Byte
		return slices.Concat(text[:at], []byte(strconv.Quote(hash)+","), spaceBefore(text, at), text[at:])
	}
	last := provider.hashRanges[len(provider.hashes)-1]
	at := last.End.Byte
	return slices.Concat(text[:at], []byte(","), spaceBefore(text, last.Start.Byte), []byte(strconv.Quote(hash)), text[at:])
}

// withoutHash undoes withHash. It never removes an entry's only hash, which would switch checking off.
func withoutHash(text []byte, provider Locked, hash string) []byte {
	i := slices.Index(provider.hashes, hash)
	switch {
	case i < 0 || len(provider.hashes) == 1:
		return text
	case i < len(provider.hashes)-1:
		return slices.Concat(text[:provider.hashRanges[i].Start.Byte], text[provider.hashRanges[i+1].Start.Byte:])
	}
	return slices.Concat(text[:provider.hashRanges[i-1].End.Byte], text[provider.hashRanges[i].End.Byte:])
}

func spaceBefore(text []byte, at int) []byte {
	return text[len(bytes.TrimRight(text[:at], " \t\r\n")):at]
}
