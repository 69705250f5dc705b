package workdir

import (
	"debug/buildinfo"
	"fmt"
	"path/filepath"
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
		if strings.HasPrefix(provider.Address, OpenTofu.Host()+"/") {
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

// Host returns the registry of a source address that names none.
func (c Core) Host() string {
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
		full = c.Host() + "/" + full
	}
	provider, err := tfaddr.ParseProviderSource(full)
	if err != nil {
		return "", fmt.Errorf("%q is not a provider's address: %w", source, err)
	}
	return provider.String(), nil
}
