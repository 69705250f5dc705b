// Package wrap swaps a provider's package for one that holds the shim and the provider, and back.
// Package workdir describes the layout of such a package, and reads it.
package wrap

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/workdir"
)

const stagingPrefix = "tfshim-staging-"

// Wrapper is what a wrap adds to a package.
type Wrapper struct {
	// Shim is the path of the tfshim that goes in.
	Shim string
	// Digest returns the digest of a provider's rules.
	Digest func(address string) string
}

// installedPackage is a provider's package under the data directory, checked against the lock file.
type installedPackage struct {
	workdir.Upstream
	dir, hash string
	// inner is the package without any wrap.
	inner workdir.Files
}

func verifiedPackage(p workdir.Project, address string) (installedPackage, error) {
	upstream, err := p.Installed(address, "")
	if err != nil {
		return installedPackage{}, err
	}
	installed := installedPackage{Upstream: upstream, dir: upstream.Contents}
	installed.hash, err = upstream.Verify("")
	if err != nil {
		return installedPackage{}, err
	}
	installed.inner, err = workdir.FilesOf(filepath.Dir(upstream.Path))
	if err != nil {
		return installedPackage{}, err
	}
	// An `init` that unpacks over a wrap leaves our folder beside the provider.
	for name := range installed.inner {
		if strings.HasPrefix(name, workdir.WrapDir+"/") {
			delete(installed.inner, name)
		}
	}
	return installed, nil
}

func (i installedPackage) wrapping(by Wrapper) (wrapping, string, error) {
	wrap, err := newWrapping(by.Shim, filepath.Base(i.Path), i.inner, workdir.WrapRecord{Address: i.Address, Version: i.Version, Rules: new(by.Digest(i.Address))})
	if err != nil {
		return wrapping{}, "", err
	}
	hash, err := wrap.hash()
	return wrap, hash, err
}

// InPlace swaps a provider's installed package for one that holds the shim and the provider, and says whether
// anything changed. The lock file accepts both packages before the swap, so the project works at every step.
func InPlace(p workdir.Project, address string, by Wrapper) (changed bool, err error) {
	installed, err := verifiedPackage(p, address)
	if err != nil {
		return false, err
	}
	wrap, hash, err := installed.wrapping(by)
	if err != nil || hash == installed.hash {
		return false, err
	}
	err = replacePackage(p, installed.dir, func(staged string) error {
		if err := wrap.writeTo(staged); err != nil {
			return err
		}
		return p.AddHash(address, hash)
	})
	if err == nil && installed.Wrapped {
		err = p.RemoveHash(address, installed.hash)
	}
	return err == nil, err
}

// Undo undoes InPlace, and says whether anything changed. Where `init` has already put the provider back,
// it only takes the wrap's checksum out of the lock file.
func Undo(p workdir.Project, address string, by Wrapper) (changed bool, err error) {
	if upstream, err := p.Installed(address, ""); err != nil || !upstream.Wrapped {
		hash, undone := Undone(p, address, by)
		if !undone {
			return false, nil
		}
		return true, p.RemoveHash(address, hash)
	}
	installed, err := verifiedPackage(p, address)
	if err != nil {
		return false, err
	}
	innerHash, err := installed.inner.Hash()
	if err != nil {
		return false, err
	}
	err = replacePackage(p, installed.dir, func(staged string) error {
		if err := installed.inner.CopyTo(staged); err != nil {
			return err
		}
		// A package that came wrapped from a mirror was locked only as such.
		return p.AddHash(address, innerHash)
	})
	if err != nil {
		return false, err
	}
	return true, p.RemoveHash(address, installed.hash)
}

// Undone reports whether `init` has put the bare provider back after a wrap by this Wrapper. The sign is that the
// lock file still has the checksum of that wrap, which is returned too.
func Undone(p workdir.Project, address string, by Wrapper) (hash string, undone bool) {
	if upstream, err := p.Installed(address, ""); err != nil || upstream.Wrapped || countH1(upstream.Hashes) < 2 {
		return "", false
	}
	installed, err := verifiedPackage(p, address)
	if err != nil {
		return "", false
	}
	_, hash, err = installed.wrapping(by)
	return hash, err == nil && slices.Contains(installed.Hashes, hash)
}

func countH1(hashes []string) (count int) {
	for _, hash := range hashes {
		if strings.HasPrefix(hash, "h1:") {
			count++
		}
	}
	return count
}

// replacePackage lets fill write a new package, then swaps it in. If dir is a link, the link is replaced.
func replacePackage(p workdir.Project, dir string, fill func(staged string) error) error {
	for parent := filepath.Dir(dir); len(parent) > len(filepath.Clean(p.DataDir)); parent = filepath.Dir(parent) {
		if info, err := os.Lstat(parent); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a link, and other projects may share what is behind it. Remove the link and run `init` again", parent)
		}
	}
	return withStaging(p.DataDir, func(staging string) error {
		staged := filepath.Join(staging, "package")
		if err := fill(staged); err != nil {
			return err
		}
		return disk.Swap(staged, dir)
	})
}

// withStaging lends a new folder in parent, and removes the folders that killed runs left there.
func withStaging(parent string, use func(staging string) error) error {
	disk.Sweep(parent, stagingPrefix)
	staging, err := disk.NewScratch(parent, stagingPrefix)
	if err != nil {
		return err
	}
	return errors.Join(use(staging.Dir), staging.Remove())
}

// Out writes a wrapped provider into dir under the binary's file name, and returns its address.
// With no source, the address is the one that dir has as a folder of a mirror, or else hashicorp/TYPE.
func Out(binary, dir, source, shim string) (string, error) {
	name := filepath.Base(binary)
	if !strings.HasPrefix(name, workdir.PluginPrefix) {
		return "", fmt.Errorf("%s must be named %sTYPE or %[2]sTYPE_vVERSION, or Terraform will not find it", binary, workdir.PluginPrefix)
	}
	address, version, inMirror := workdir.AddressOfPackage(dir, workdir.TypeOfFile(name))
	if !inMirror && source == "" {
		source = "hashicorp/" + workdir.TypeOfFile(name)
	}
	if source != "" {
		var err error
		address, err = workdir.Terraform.Address(source)
		if err != nil {
			return "", err
		}
	}
	if workdir.TypeOf(address) != workdir.TypeOfFile(name) {
		return "", fmt.Errorf("%s is not named for the provider %s", binary, address)
	}
	upstream, err := workdir.ProviderBehind(binary, address)
	if err != nil {
		return "", err
	}
	if _, err := upstream.Verify(""); err != nil {
		return "", err
	}
	inner, err := workdir.FilesOf(upstream.Contents)
	if err != nil {
		return "", err
	}
	if !inMirror {
		version = upstream.Version
	}
	wrap, err := newWrapping(shim, name, inner, workdir.WrapRecord{Address: address, Version: version})
	if err != nil {
		return "", err
	}
	return address, wrap.moveInto(dir)
}

// moveInto adds the wrap to a folder that may hold other providers. The shim comes last, when all that it needs is there.
func (w wrapping) moveInto(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, workdir.WrapDir), 0o755); err != nil {
		return err
	}
	return withStaging(dir, func(staging string) error {
		if err := w.writeTo(staging); err != nil {
			return err
		}
		from, to := filepath.Join(staging, w.name), filepath.Join(dir, w.name)
		move := os.Rename
		if disk.Exists(workdir.WrapInnerDir(to)) {
			move = disk.Swap
		}
		if err := move(workdir.WrapInnerDir(from), workdir.WrapInnerDir(to)); err != nil {
			return err
		}
		if err := os.Rename(workdir.WrapRecordPath(from), workdir.WrapRecordPath(to)); err != nil {
			return err
		}
		return os.Rename(from, to)
	})
}
