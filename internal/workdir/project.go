// Package workdir reads what `init` leaves in a root module: the lock file and the installed providers with their checksums.
// From those it finds and verifies the upstream that a plugin stands in for, also inside a wrap.
package workdir

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfshim/tfshim/internal/disk"
)

// PluginPrefix starts the file name of every provider's executable.
const PluginPrefix = "terraform-provider-"

// Project is a root module and the folder that `init` fills for it.
type Project struct {
	Dir     string
	DataDir string
}

// NewProject takes the root module's absolute directory and the value of TF_DATA_DIR, which may be empty.
func NewProject(dir, dataDir string) Project {
	if dataDir == "" {
		dataDir = ".terraform"
	}
	return Project{Dir: dir, DataDir: disk.Under(dir, dataDir)}
}

// Address returns host/namespace/type of the provider that core meant when it started the plugin as argv0.
func (p Project) Address(argv0 string) (string, error) {
	executable := disk.Under(p.Dir, argv0)
	dir, name := filepath.Dir(executable), TypeOfFile(executable)
	record, wrapped, err := readWrapRecord(executable)
	if err != nil {
		return "", err
	}
	if wrapped {
		// Core's own layout wins: a mirror may offer one package under several hosts.
		if address, _, ok := AddressOfPackage(dir, name); ok {
			return address, nil
		}
		return record.Address, nil
	}

	locked, err := p.Locked()
	if err != nil {
		return "", err
	}
	var sameType, sameNamespace []string
	for _, provider := range locked {
		_, source, _ := strings.Cut(provider.Address, "/")
		if endsWith(dir, provider.Address) {
			return provider.Address, nil
		}
		if endsWith(dir, source) {
			sameNamespace = append(sameNamespace, provider.Address)
		}
		if TypeOf(provider.Address) == name {
			sameType = append(sameType, provider.Address)
		}
	}
	if len(sameNamespace) == 1 {
		return sameNamespace[0], nil
	}
	if address, ok := AddressOfDir(dir, name); ok {
		return address, nil
	}
	switch len(sameType) {
	case 0:
		return Terraform.Address("hashicorp/" + name)
	case 1:
		return sameType[0], nil
	}
	return "", fmt.Errorf("%s could stand for %s: move it to a folder that ends in the address, such as %s",
		executable, strings.Join(sameType, " or "), filepath.Join(dir, sameType[0]))
}

// packageDir returns where `init` put a provider. The folder may not exist.
func (p Project) packageDir(provider Locked) string {
	versionDir := filepath.Join(p.DataDir, "providers", provider.Address, provider.Version)
	native := filepath.Join(versionDir, runtime.GOOS+"_"+runtime.GOARCH)
	if !disk.Exists(native) {
		// Core may be built for another architecture than we are, as under Rosetta.
		others, _ := os.ReadDir(versionDir)
		for _, other := range others {
			if strings.HasPrefix(other.Name(), runtime.GOOS+"_") && filepath.Ext(other.Name()) == "" {
				return filepath.Join(versionDir, other.Name())
			}
		}
	}
	return native
}

func endsWith(dir, suffix string) bool {
	return strings.HasSuffix(filepath.ToSlash(dir), "/"+suffix)
}

// AddressOfDir reads a folder that ends in HOST/NAMESPACE/TYPE.
func AddressOfDir(dir, name string) (string, bool) {
	steps := strings.Split(filepath.ToSlash(dir), "/")
	if len(steps) < 3 {
		return "", false
	}
	steps = steps[len(steps)-3:]
	provider, err := tfaddr.ParseProviderSource(strings.Join(steps, "/"))
	if err != nil || provider.Type != name || !strings.Contains(strings.TrimPrefix(steps[0], "."), ".") {
		return "", false
	}
	return provider.String(), true
}

// AddressOfPackage reads a folder that ends in HOST/NAMESPACE/TYPE/VERSION/PLATFORM.
func AddressOfPackage(dir, name string) (address, version string, ok bool) {
	versionDir := filepath.Dir(dir)
	address, ok = AddressOfDir(filepath.Dir(versionDir), name)
	if !ok {
		return "", "", false
	}
	return address, filepath.Base(versionDir), true
}

// TypeOf returns the last part of an address.
func TypeOf(address string) string {
	return address[strings.LastIndex(address, "/")+1:]
}

// fileNameParts splits terraform-provider-TYPE_vVERSION_x5.exe at its underscores.
func fileNameParts(executable string) []string {
	name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(executable), PluginPrefix), ".exe")
	return strings.Split(name, "_")
}

// TypeOfFile returns the provider's type from the name of its executable.
func TypeOfFile(executable string) string {
	return fileNameParts(executable)[0]
}

func versionOfFile(executable string) string {
	if parts := fileNameParts(executable); len(parts) > 1 && strings.HasPrefix(parts[1], "v") {
		return parts[1][1:]
	}
	return ""
}

// ExecutableIn picks the file that core would run from a package: the first one named for the provider's type.
func ExecutableIn(dir, address string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	want := PluginPrefix + TypeOf(address)
	found := slices.IndexFunc(entries, func(entry os.DirEntry) bool {
		rest, ok := strings.CutPrefix(entry.Name(), want)
		typeEnds := rest == "" || rest[0] == '_' || rest[0] == '.'
		return ok && typeEnds && !entry.IsDir()
	})
	if found < 0 {
		return "", fmt.Errorf("%s holds no file named %s", dir, want)
	}
	return filepath.Join(dir, entries[found].Name()), nil
}
