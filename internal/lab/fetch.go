package lab

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hc-install/product"
	"github.com/hashicorp/hc-install/releases"
	"github.com/rogpeppe/go-internal/lockedfile"
)

// A MissingError reports a tool that only conda-forge supplies, on a machine with no conda client.
type MissingError struct{ Tool Tool }

func (e *MissingError) Error() string {
	return fmt.Sprintf("%s comes from conda-forge: install micromamba, mamba or conda and put it on PATH", e.Tool)
}

// releaseSite is where hc-install looks. The zero value is HashiCorp's site and signing key.
type releaseSite struct{ url, publicKey string }

// Tool returns the path of a pinned program, named as NAME or NAME=VERSION, and fetches it on first use.
// The file is shared: never write to it.
func (l *Lab) Tool(spec string) (string, error) {
	tool, err := Pinned(spec)
	if err != nil {
		return "", err
	}
	path := filepath.Join(l.cache, tool.Name+"-"+tool.Version, executable(tool.Command()))
	if exists(path) {
		return path, nil
	}
	// One lock for all tools, because conda clients share a package cache.
	err = locked(filepath.Join(l.cache, "lock"), func() error {
		if exists(path) {
			return nil
		}
		return l.fetch(tool, path)
	})
	if err != nil {
		return "", err
	}
	return path, nil
}

// fetch moves the program to path as its last step, so an interrupted download is never mistaken for a tool.
func (l *Lab) fetch(tool Tool, path string) error {
	staging := filepath.Join(l.cache, "staging")
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()

	var err error
	switch {
	case l.conda != "":
		err = run(exec.Command(l.conda, "create", "--quiet", "--yes", "--no-deps", "--prefix", staging,
			"--override-channels", "--channel", "conda-forge", tool.Name+"=="+tool.Version))
	case tool.fromHashiCorp():
		err = l.releases.download(tool, staging)
	default:
		err = &MissingError{tool}
	}
	if err != nil {
		return err
	}
	found, err := findProgram(staging, tool.Command())
	if err != nil {
		return err
	}
	complete := filepath.Join(staging, "complete")
	if err := copyProgram(found, complete); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.Rename(complete, path)
}

// download unpacks a release into dir, once its checksum and the signature on the checksums have been verified.
func (s releaseSite) download(tool Tool, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	release := releases.ExactVersion{
		// A provider's file name ends in a protocol suffix that only the archive tells, so findProgram picks the file.
		Product:          product.Product{Name: tool.Name, BinaryName: func() string { return "." }},
		Version:          version.Must(version.NewVersion(tool.Version)),
		InstallDir:       dir,
		Timeout:          15 * time.Minute,
		ApiBaseURL:       s.url,
		ArmoredPublicKey: s.publicKey,
	}
	if _, err := release.Install(context.Background()); err != nil {
		return fmt.Errorf("download %s: %w", tool, err)
	}
	// hc-install drops the error when it refuses an archive, and only leaves it packed.
	unpacked, err := os.ReadDir(dir)
	if err == nil && len(unpacked) == 0 {
		err = fmt.Errorf("download %s: the archive is cut off or does not match its checksum", tool)
	}
	return err
}

// findProgram searches an unpacked package, since providers sit at differing depths with a version in their name.
func findProgram(dir, command string) (string, error) {
	var found string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		if entry.Type().IsRegular() && (name == executable(command) || strings.HasPrefix(name, command+"_v")) {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	if err == nil && found == "" {
		err = fmt.Errorf("the package holds no program named %s", command)
	}
	return found, err
}

// copyProgram replaces to rather than writing through it, as it may be a link or a running program.
func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := makeRoom(to); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	if _, err := io.Copy(target, source); err != nil {
		_ = target.Close()
		return err
	}
	return target.Close()
}

// makeRoom leaves path free, in a directory that exists.
func makeRoom(path string) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.MkdirAll(filepath.Dir(path), 0o755)
}

func locked(lock string, do func() error) error {
	if err := os.MkdirAll(filepath.Dir(lock), 0o755); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(lock).Lock()
	if err != nil {
		return err
	}
	defer unlock()
	return do()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
