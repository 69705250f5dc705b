package workdir

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/cache"
	"github.com/tfshim/tfshim/internal/disk"
)

// Upstream is the provider that the shim stands in for.
type Upstream struct {
	Address string
	// Version is empty where neither the lock file nor the file's name tells it.
	Version string
	// Path is the executable. It is never the shim.
	Path string
	// Wrapped says that Path lies inside a package that `tfshim wrap` wrote.
	Wrapped bool

	// Contents is the package's folder or, where there is no package, the executable.
	Contents string
	// Hashes are the checksums that the package may have, and hashesFound the file that lists them. With none, any package passes.
	Hashes      []string
	hashesFound string
}

// Upstream finds the provider for a plugin that core started as argv0.
// The address is what Address returned, and explicit is the rules' `upstream` or empty.
func (p Project) Upstream(argv0, address, explicit string) (Upstream, error) {
	if explicit != "" {
		return p.Installed(address, explicit)
	}
	executable := disk.Under(p.Dir, argv0)
	if upstream, wrapped, err := insideWrap(executable, address); wrapped || err != nil {
		return upstream, err
	}
	if theirs, err := os.ReadFile(filepath.Join(filepath.Dir(executable), ChainFile)); err == nil {
		return p.Installed(address, string(theirs))
	}
	upstream, err := p.Installed(address, "")
	if _, notLocked := errors.AsType[notLockedError](err); notLocked && InSession(executable) {
		err = fmt.Errorf("%w. Under `tfshim run`, a `terraform init` that is started by its path or through a version manager inherits the overrides: "+
			"write `tfshim run -- terraform init` there too", err)
	}
	return upstream, err
}

// StandsInForLocked says whether the plugin that core started as argv0 is an override in place of the locked version.
// Core checks a wrap as it does any package, and nobody checks a build of the user's own.
func (p Project) StandsInForLocked(argv0 string) bool {
	executable := disk.Under(p.Dir, argv0)
	return !disk.Exists(WrapRecordPath(executable)) && !disk.Exists(filepath.Join(filepath.Dir(executable), ChainFile))
}

// notLockedError is for a provider that the lock file lacks.
type notLockedError struct{ problem Problem }

func (e notLockedError) Error() string { return strings.TrimSuffix(e.problem.String(), ".") }

// Installed returns the provider that `init` installed for an address, wrapped or not.
// If explicit is not empty, it returns that executable, or the one in that folder, instead.
func (p Project) Installed(address, explicit string) (Upstream, error) {
	if explicit != "" {
		return explicitUpstream(address, explicit)
	}
	locked, err := p.Locked()
	if err != nil {
		return Upstream{}, err
	}
	provider, ok := FindLocked(locked, address)
	if !ok {
		return Upstream{}, notLockedError{p.LostPin(CoreOf(locked), address)}
	}
	dir := p.packageDir(provider)
	executable, err := ExecutableIn(dir, address)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no folder %s", dir)
	}
	if err != nil {
		return Upstream{}, fmt.Errorf("%s %s is not installed: %w. Run `tfshim run -- %s init`",
			address, provider.Version, err, CoreOf(locked))
	}
	upstream, err := ProviderBehind(executable, address)
	upstream.Version = provider.Version
	// Core skips its own check of an overridden provider, so ours covers the whole package, with any wrap.
	upstream.Contents, upstream.Hashes, upstream.hashesFound = dir, provider.hashes, p.LockFile()
	return upstream, err
}

func explicitUpstream(address, path string) (Upstream, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		path, err = ExecutableIn(path, address)
	}
	if err != nil {
		return Upstream{}, fmt.Errorf("the binary that you named for %s is missing: %w", address, err)
	}
	return ProviderBehind(path, address)
}

// ProviderBehind returns the provider that an executable is or, for a wrap, holds.
func ProviderBehind(executable, address string) (Upstream, error) {
	if !IsShim(executable) {
		return Upstream{Address: address, Version: versionOfFile(executable), Path: executable, Contents: executable},
			checkExecutable(executable)
	}
	upstream, wrapped, err := insideWrap(executable, address)
	if err == nil && !wrapped {
		err = fmt.Errorf("%s is tfshim itself, not the provider %s", executable, address)
	}
	return upstream, err
}

func insideWrap(executable, address string) (upstream Upstream, wrapped bool, err error) {
	record, wrapped, err := readWrapRecord(executable)
	if !wrapped || err != nil {
		return Upstream{}, wrapped, err
	}
	upstream = Upstream{
		Address:     address,
		Version:     record.Version,
		Path:        filepath.Join(WrapInnerDir(executable), filepath.Base(executable)),
		Wrapped:     true,
		Contents:    WrapInnerDir(executable),
		Hashes:      []string{record.Hash},
		hashesFound: WrapRecordPath(executable),
	}
	return upstream, true, checkExecutable(upstream.Path)
}

func checkExecutable(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("the provider is missing: %w", err)
	}
	mayRun := runtime.GOOS == "windows" || info.Mode()&0o111 != 0
	if !info.Mode().IsRegular() || !mayRun {
		return fmt.Errorf("the provider %s is not executable", path)
	}
	return nil
}

// Verify checks the package against the lock file, or against the record of its wrap, and returns its digest.
// An executable that the user named has nothing to be checked against, and only gets a digest.
func (u Upstream) Verify(digests cache.Dir) (string, error) {
	digest, err := cachedHash(u.Contents, digests)
	if err != nil {
		return "", fmt.Errorf("computing the checksum of %s: %w", u.Address, err)
	}
	if len(u.Hashes) > 0 && !slices.Contains(u.Hashes, digest) {
		return "", fmt.Errorf("the package of %s in %s does not match any checksum in %s: it is now %s. "+
			"If you did not mean to change the package, install it again", u.Address, u.Contents, u.hashesFound, digest)
	}
	return digest, nil
}

// IsShim says whether a file is a build of tfshim, of any version and under any name.
func IsShim(path string) bool {
	info, err := buildinfo.ReadFile(path)
	return err == nil && strings.TrimSuffix(info.Path, ".test") == "github.com/tfshim/tfshim/cmd/tfshim"
}

// IsWrapped reports whether the installed package of a provider is a wrap.
func (p Project) IsWrapped(address string) bool {
	upstream, err := p.Installed(address, "")
	return err == nil && upstream.Wrapped
}
