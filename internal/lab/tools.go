package lab

import (
	"fmt"
	"slices"
	"strings"
)

// A Tool is a released program at one version.
type Tool struct {
	Name    string // of its conda-forge package
	Version string
}

// Tools returns every pinned tool. Where a name has several versions, the first is its default.
func Tools() []Tool {
	return []Tool{
		{"terraform", "1.15.5"},
		{"terraform", "1.5.7"},
		{"terraform", "1.3.9"},
		{"terraform", "0.13.7"},
		{"terraform", "0.12.31"},
		{"opentofu", "1.11.5"},
		{"terragrunt", "1.0.6"},
		{"etcd", "3.4.16"},
		{"kubernetes-client", "1.34.3"},
		{"kubernetes-server", "1.34.3"},
		{"kubernetes-server", "1.17.5"},
		{"golangci-lint", "2.12.2"},
		{"terraform-provider-aws", "3.39.0"},
		{"terraform-provider-aws", "6.46.0"},
		{"terraform-provider-consul", "2.23.0"},
		{"terraform-provider-google", "4.36.0"},
		{"terraform-provider-google", "7.33.0"},
		{"terraform-provider-helm", "3.0.2"},
		{"terraform-provider-helm", "2.8.0"},
		{"terraform-provider-helm", "3.1.2"},
		{"terraform-provider-kubernetes", "3.1.0"},
		{"terraform-provider-kubernetes", "2.10.0"},
		{"terraform-provider-local", "2.9.0"},
		{"terraform-provider-random", "3.9.0"},
		{"terraform-provider-time", "0.14.0"},
		{"terraform-provider-tls", "4.3.0"},
	}
}

const providerPrefix = "terraform-provider-"

// Pinned finds the tool that spec names, as NAME or NAME=VERSION.
func Pinned(spec string) (Tool, error) {
	tools := Tools()
	i := slices.IndexFunc(tools, func(t Tool) bool { return spec == t.Name || spec == t.String() })
	if i < 0 {
		return Tool{}, fmt.Errorf("%s is not pinned in internal/lab/tools.go", spec)
	}
	return tools[i], nil
}

func (t Tool) String() string { return t.Name + "=" + t.Version }

// Command is the name of the tool's program.
func (t Tool) Command() string {
	switch t.Name {
	case "opentofu":
		return "tofu"
	case "kubernetes-client":
		return "kubectl"
	case "kubernetes-server":
		return "kube-apiserver"
	}
	return t.Name
}

func (t Tool) fromHashiCorp() bool {
	return t.Name == "terraform" || strings.HasPrefix(t.Name, providerPrefix)
}
