package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// licenses returns the licence texts and notices of all that is linked into the program, by their names in the archive.
// A module that has none fails the release.
func licenses(environment []string) (map[string][]byte, error) {
	list := exec.Command("go", "list", "-deps", "-f",
		"{{if .Standard}}go\t\t{{.Root}}\t{{.Root}}{{else if not .Module.Main}}{{.Module.Path}}\t{{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}", "./cmd/tfshim")
	list.Env, list.Stderr = environment, os.Stderr
	output, err := list.Output()
	if err != nil {
		return nil, err
	}
	texts, modules := map[string][]byte{}, map[string]bool{}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(output)))) {
		fields := strings.Split(strings.TrimRight(line, "\n"), "\t")
		if len(fields) != 4 {
			continue
		}
		found, err := licensesOfPackage(fields[2], fields[3])
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s has no licence text in %s", fields[0], fields[2])
		}
		for name, text := range found {
			texts[path.Join("licenses", fields[0], name)] = text
		}
		modules[strings.TrimSpace(fields[0]+" "+fields[1])] = true
	}
	texts["licenses/README"] = []byte("tfshim holds Go's standard library and these Go modules, all unmodified.\n" +
		"Each folder has one's licence. Its source is at its path, and `go mod download PATH@VERSION` fetches it.\n\n" +
		strings.Join(slices.Sorted(maps.Keys(modules)), "\n") + "\n")
	return texts, nil
}

// licensesOfPackage looks from a package's folder up to its module's, since borrowed code keeps a licence of its own.
func licensesOfPackage(module, dir string) (map[string][]byte, error) {
	isLicense := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-_.].*)?$`)
	texts := map[string][]byte{}
	for ; strings.HasPrefix(dir, module); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !isLicense.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			file := filepath.Join(dir, entry.Name())
			text, err := os.ReadFile(file)
			if err != nil {
				return nil, err
			}
			texts[filepath.ToSlash(strings.TrimPrefix(file, module))] = text
		}
	}
	return texts, nil
}
