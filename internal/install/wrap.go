package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const stagingPrefix = "tfshim-staging-"

// Wrapper is what a wrap adds to a package.
type Wrapper struct {
	// Shim is the path of the tfshim that goes in.
	Shim string
	// Digest returns that of a provider's rules.
	Digest func(address string) string
}

// CheckWrap fails if executable is a wrap that was made for other rules than those with the digest.
func (p Project) CheckWrap(executable, address, digest string) error {
	record, _, err := readWrapRecord(under(p.Dir, executable))
	if err != nil || record.Rules == nil || *record.Rules == digest {
		return err
	}
	return fmt.Errorf("%s was wrapped under other rules than those that apply now. Run `tfshim wrap` again, "+
		"with the same TFSHIM_RULES and TFSHIM_DISABLE as this command. A plan that was saved under the old rules must be made again", address)
}

// installedPackage is a provider's package under the data directory, checked against the lock file.
type installedPackage struct {
	Upstream
	dir, hash string
	// inner is the package without any wrap.
	inner files
}

func (p Project) verifiedPackage(address string) (installedPackage, error) {
	upstream, err := p.Installed(address, "")
	if err != nil {
		return installedPackage{}, err
	}
	installed := installedPackage{Upstream: upstream, dir: upstream.contents}
	installed.hash, err = upstream.Verify("")
	if err != nil {
		return installedPackage{}, err
	}
	installed.inner, err = filesOf(filepath.Dir(upstream.Path))
	if err != nil {
		return installedPackage{}, err
	}
	// An `init` that unpacks over a wrap leaves our folder beside the provider.
	for name := range installed.inner {
		if strings.HasPrefix(name, wrapDir+"/") {
			delete(installed.inner, name)
		}
	}
	return installed, nil
}

func (i installedPackage) wrapping(by Wrapper) (wrapping, string, error) {
	wrap, err := newWrapping(by.Shim, filepath.Base(i.Path), i.inner, wrapRecord{Address: i.Address, Version: i.Version, Rules: new(by.Digest(i.Address))})
	if err != nil {
		return wrapping{}, "", err
	}
	hash, err := wrap.hash()
	return wrap, hash, err
}

// Wrap swaps a provider's installed package for one that holds the shim and the provider, and says whether
// anything changed. The lock file accepts both packages before the swap, so the project works at every step.
func (p Project) Wrap(address string, by Wrapper) (changed bool, err error) {
	installed, err := p.verifiedPackage(address)
	if err != nil {
		return false, err
	}
	wrap, hash, err := installed.wrapping(by)
	if err != nil || hash == installed.hash {
		return false, err
	}
	err = p.replacePackage(installed.dir, func(staged string) error {
		if err := wrap.writeTo(staged); err != nil {
			return err
		}
		return p.editHashes(address, hash, withHash)
	})
	if err == nil && installed.Wrapped {
		err = p.editHashes(address, installed.hash, withoutHash)
	}
	return err == nil, err
}

// Unwrap undoes Wrap, and says whether anything changed. Where `init` has already put the provider back,
// it only takes the wrap's checksum out of the lock file.
func (p Project) Unwrap(address string, by Wrapper) (changed bool, err error) {
	if upstream, err := p.Installed(address, ""); err != nil || !upstream.Wrapped {
		hash, undone := p.undoneWrap(address, by)
		if !undone {
			return false, nil
		}
		return true, p.editHashes(address, hash, withoutHash)
	}
	installed, err := p.verifiedPackage(address)
	if err != nil {
		return false, err
	}
	innerHash, err := installed.inner.hash()
	if err != nil {
		return false, err
	}
	err = p.replacePackage(installed.dir, func(staged string) error {
		if err := installed.inner.copyTo(staged); err != nil {
			return err
		}
		// A package that came wrapped from a mirror was locked only as such.
		return p.editHashes(address, innerHash, withHash)
	})
	if err != nil {
		return false, err
	}
	return true, p.editHashes(address, installed.hash, withoutHash)
}

// undoneWrap says whether the lock file has the checksum that this wrapper's wrap of a bare package would have.
func (p Project) undoneWrap(address string, by Wrapper) (hash string, undone bool) {
	if upstream, err := p.Installed(address, ""); err != nil || upstream.Wrapped || countH1(upstream.hashes) < 2 {
		return "", false
	}
	installed, err := p.verifiedPackage(address)
	if err != nil {
		return "", false
	}
	_, hash, err = installed.wrapping(by)
	return hash, err == nil && slices.Contains(installed.hashes, hash)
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
func (p Project) replacePackage(dir string, fill func(staged string) error) error {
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
		return swap(staged, dir)
	})
}

// withStaging lends a new folder in parent, and clears away those of runs that were killed.
func withStaging(parent string, use func(staging string) error) error {
	sweep(parent, stagingPrefix)
	staging, err := newScratch(parent, stagingPrefix)
	if err != nil {
		return err
	}
	return errors.Join(use(staging.dir), staging.remove())
}

// WrapOut writes a wrapped provider into dir under the binary's file name, and returns its address.
// With no source, the address is the one that dir has as a folder of a mirror, or else hashicorp/TYPE.
func WrapOut(binary, dir, source, shim string) (string, error) {
	name := filepath.Base(binary)
	if !strings.HasPrefix(name, PluginPrefix) {
		return "", fmt.Errorf("%s must be named %sTYPE or %[2]sTYPE_vVERSION, or Terraform will not find it", binary, PluginPrefix)
	}
	address, version, inMirror := addressOfPackage(dir, typeOfFile(name))
	if !inMirror && source == "" {
		source = "hashicorp/" + typeOfFile(name)
	}
	if source != "" {
		var err error
		address, err = Terraform.Address(source)
		if err != nil {
			return "", err
		}
	}
	if typeOf(address) != typeOfFile(name) {
		return "", fmt.Errorf("%s is not named for the provider %s", binary, address)
	}
	upstream, err := behind(binary, address)
	if err != nil {
		return "", err
	}
	if _, err := upstream.Verify(""); err != nil {
		return "", err
	}
	inner, err := filesOf(upstream.contents)
	if err != nil {
		return "", err
	}
	if !inMirror {
		version = upstream.Version
	}
	wrap, err := newWrapping(shim, name, inner, wrapRecord{Address: address, Version: version})
	if err != nil {
		return "", err
	}
	return address, wrap.moveInto(dir)
}

// moveInto adds the wrap to a folder that may hold other providers. The shim comes last, when all that it needs is there.
func (w wrapping) moveInto(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, wrapDir), 0o755); err != nil {
		return err
	}
	return withStaging(dir, func(staging string) error {
		if err := w.writeTo(staging); err != nil {
			return err
		}
		from, to := filepath.Join(staging, w.name), filepath.Join(dir, w.name)
		move := os.Rename
		if exists(innerDir(to)) {
			move = swap
		}
		if err := move(innerDir(from), innerDir(to)); err != nil {
			return err
		}
		if err := os.Rename(wrapRecordPath(from), wrapRecordPath(to)); err != nil {
			return err
		}
		return os.Rename(from, to)
	})
}
