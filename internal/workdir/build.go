package workdir

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"strings"
)

// Build tells two programs named tfshim apart. A wrap holds a copy of the program, so only equal digests give equal wraps.
type Build struct {
	SHA256 string `json:"sha256"`
	// The rest are the usual reasons for unequal digests.
	Version  string   `json:"version"`
	Go       string   `json:"go"`
	Settings []string `json:"settings"`
}

// BuildOf reads a tfshim program.
func BuildOf(path string) (Build, error) {
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return Build{}, err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return Build{}, err
	}
	build := Build{SHA256: fmt.Sprintf("%x", sha256.Sum256(program)), Version: info.Main.Version, Go: info.GoVersion, Settings: []string{}}
	for _, setting := range info.Settings {
		if setting.Value != "" && !strings.HasPrefix(setting.Key, "CGO_") || setting.Key == "CGO_ENABLED" {
			build.Settings = append(build.Settings, setting.Key+"="+setting.Value)
		}
	}
	return build, nil
}

func (b Build) String() string {
	return fmt.Sprintf("%s, %s, sha256 %s", b.Version, b.Go, b.SHA256)
}

// WrappedBuild reads the tfshim in a wrapped provider's package.
func (u Upstream) WrappedBuild() (Build, error) {
	shim, err := ExecutableIn(u.Contents, u.Address)
	if err != nil {
		return Build{}, err
	}
	return BuildOf(shim)
}
