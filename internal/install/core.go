package install

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
)

// Core is the name of the CLI that starts providers. The two differ in their default registry and their config files.
type Core string

// The cores that we know.
const (
	Terraform Core = "terraform"
	OpenTofu  Core = "tofu"
)

// CoreOf tells by the lock file which core ran `init`.
func CoreOf(locked []Locked) Core {
	for _, provider := range locked {
		if strings.HasPrefix(provider.Address, OpenTofu.host()+"/") {
			return OpenTofu
		}
	}
	return Terraform
}

// CoreIn tells which core a program is. It cannot for a script or a version manager.
func CoreIn(program string) (Core, bool) {
	// OpenTofu is often installed behind a link named terraform.
	target, _ := filepath.EvalSymlinks(program)
	if strings.Contains(strings.ToLower(filepath.Base(program)+" "+filepath.Base(target)), string(OpenTofu)) {
		return OpenTofu, true
	}
	info, err := buildinfo.ReadFile(program)
	switch {
	case err != nil:
		return "", false
	case info.Main.Path == "github.com/opentofu/opentofu":
		return OpenTofu, true
	}
	return Terraform, info.Main.Path == "github.com/hashicorp/terraform"
}

func (c Core) host() string {
	if c == OpenTofu {
		return "registry.opentofu.org"
	}
	return "registry.terraform.io"
}

// Address completes a provider's source address as this core does.
func (c Core) Address(source string) (string, error) {
	full := source
	if !strings.Contains(full, "/") {
		full = "hashicorp/" + full
	}
	if strings.Count(full, "/") == 1 {
		full = c.host() + "/" + full
	}
	provider, err := tfaddr.ParseProviderSource(full)
	if err != nil {
		return "", fmt.Errorf("%q is not a provider's address: %w", source, err)
	}
	return provider.String(), nil
}

// User holds the variables that decide where core looks for a user's settings.
type User struct {
	Home string
	// ConfigFile is TF_CLI_CONFIG_FILE, or its older name TERRAFORM_CONFIG.
	ConfigFile string
	// AppData is APPDATA, on Windows.
	AppData                    string
	XDGConfigHome, XDGDataHome string
	// Getenv looks up the variables that the CLI config may name.
	Getenv func(name string) string
}

// overrideDir returns the folder that core takes an override's text for. Terraform expands variables in it.
func (u User) overrideDir(core Core, project Project, written string) string {
	if core == Terraform && u.Getenv != nil {
		written = os.Expand(written, u.Getenv)
	}
	return under(project.Dir, written)
}

// wouldExpand says whether Terraform would misread a path as an override. It has no way to escape a "$" there.
func wouldExpand(core Core, path string) bool {
	return core == Terraform && os.Expand(path, func(string) string { return "" }) != path
}

// mainConfig returns the file that core reads first. It may not exist.
func (u User) mainConfig(core Core) string {
	terraformrc, tofurc := filepath.Join(u.Home, ".terraformrc"), filepath.Join(u.Home, ".tofurc")
	if runtime.GOOS == "windows" {
		terraformrc, tofurc = filepath.Join(u.AppData, "terraform.rc"), filepath.Join(u.AppData, "tofu.rc")
	}
	switch {
	case u.ConfigFile != "":
		return u.ConfigFile
	case core == Terraform, !exists(tofurc) && exists(terraformrc):
		return terraformrc
	case !exists(tofurc) && u.XDGConfigHome != "" && runtime.GOOS != "windows":
		return filepath.Join(u.XDGConfigHome, "opentofu", "tofurc")
	}
	return tofurc
}

func (u User) configDir(core Core) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(u.AppData, "terraform.d")
	}
	dir := filepath.Join(u.Home, ".terraform.d")
	if core == OpenTofu && u.XDGConfigHome != "" && !exists(dir) {
		return filepath.Join(u.XDGConfigHome, "opentofu")
	}
	return dir
}

// configPaths lists the config files that exist, in the order in which core reads them.
func (u User) configPaths(core Core) []string {
	// With no home, the paths would be relative, and a project could pass its files off as the user's.
	if u.ConfigFile == "" && u.Home == "" && runtime.GOOS != "windows" {
		return nil
	}
	var paths []string
	if main := u.mainConfig(core); exists(main) {
		paths = append(paths, main)
	}
	if u.ConfigFile != "" {
		return paths
	}
	entries, _ := os.ReadDir(u.configDir(core))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".tfrc") || strings.HasSuffix(entry.Name(), ".tfrc.json") {
			paths = append(paths, filepath.Join(u.configDir(core), entry.Name()))
		}
	}
	return paths
}

// impliedMirrors lists the user's and the system's folders in which core looks for providers
// as long as no provider_installation block exists.
func (u User) impliedMirrors(core Core) []string {
	dirs := []string{filepath.Join(u.configDir(Terraform), "plugins")}
	if core == OpenTofu && u.XDGDataHome != "" {
		dirs = append(dirs, filepath.Join(u.XDGDataHome, "opentofu", "plugins"))
	}
	switch runtime.GOOS {
	case "windows":
		return append(dirs, filepath.Join(u.AppData, "HashiCorp", "Terraform", "plugins"))
	case "darwin":
		const support = "/Library/Application Support/io.terraform/plugins"
		return append(dirs, u.Home+support, support)
	}
	dataHome := u.XDGDataHome
	if dataHome == "" {
		dataHome = filepath.Join(u.Home, ".local", "share")
	}
	return append(dirs, filepath.Join(dataHome, "terraform", "plugins"), "/usr/local/share/terraform/plugins", "/usr/share/terraform/plugins")
}
