// Command dist builds release archives and their checksums. Run it in the module's root.
// One commit and one version of Go give the same bytes on any machine.
//
//	dist DIR OS_ARCH...
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: dist DIR OS_ARCH...")
		os.Exit(2)
	}
	if err := release(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func release(dir string, platforms []string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, archive, err := pack(platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o644)
}

func pack(platform string) (name string, archive []byte, err error) {
	goos, goarch, _ := strings.Cut(platform, "_")
	environment := append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch, "GOAMD64=v1", "GOARM64=v8.0")
	binary, err := build(environment)
	if err != nil {
		return "", nil, err
	}
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return "", nil, err
	}
	program, extension, write := "tfshim", ".tar.gz", writeTarball
	if goos == "windows" {
		program, extension, write = "tfshim.exe", ".zip", writeZip
	}
	texts, err := licenses(environment)
	if err != nil {
		return "", nil, err
	}
	contents, err := withManual(program, binary, texts)
	if err != nil {
		return "", nil, err
	}
	var packed bytes.Buffer
	err = write(&packed, contents)
	return "tfshim_" + strings.Trim(info.Main.Version, "v()") + "_" + platform + extension, packed.Bytes(), err
}

func build(environment []string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "tfshim-dist")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	output := filepath.Join(dir, "tfshim")
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", output, "./cmd/tfshim")
	cmd.Env, cmd.Stderr = environment, os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

// withManual returns an archive's files, with fixed modes and times and no owner.
func withManual(program string, binary []byte, texts map[string][]byte) (fs.FS, error) {
	epoch := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	contents := fstest.MapFS{program: {Data: binary, Mode: 0o755, ModTime: epoch}}
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "LICENSE*", "docs/*/*.md"} {
		pages, err := fs.Glob(os.DirFS("."), pattern)
		if err != nil {
			return nil, err
		}
		for _, page := range pages {
			text, err := os.ReadFile(page)
			if err != nil {
				return nil, err
			}
			texts[page] = text
		}
	}
	for name, text := range texts {
		contents[name] = &fstest.MapFile{Data: text, Mode: 0o644, ModTime: epoch}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			contents[dir] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: epoch}
		}
	}
	return contents, nil
}

func writeTarball(to io.Writer, contents fs.FS) error {
	compressed := gzip.NewWriter(to)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(contents), archive.Close(), compressed.Close())
}

func writeZip(to io.Writer, contents fs.FS) error {
	archive := zip.NewWriter(to)
	return errors.Join(archive.AddFS(contents), archive.Close())
}
