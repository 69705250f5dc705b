package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/workdir"
)

// Coverage is how the providers that the rules name meet those of a project.
type Coverage struct {
	// Named are the addresses that the rules name and that are in the lock file, or whose upstream the rules give.
	// Present also has the providers that are under auto.
	Named, Present []string
	// Absent are the addresses that the others would have. One rules file may serve many root modules.
	Absent []string
	// WrongHost maps an absent address to a locked one that differs from it only in the host.
	WrongHost map[string]string
}

// Cover accepts nil rules, which name nothing.
func (s Settings) Cover(project workdir.Project, file *rules.File, locked []workdir.Locked, core workdir.Core) (Coverage, error) {
	covered, err := coverNamed(file, locked, core)
	covered.Present = slices.Clone(covered.Named)
	for _, address := range AddressesOf(locked) {
		if !file.HasAuto(address, s.Auto) {
			continue
		}
		// A provider that is not installed is left to core, which reports it or finds it through the user's own override.
		if _, missing := project.Installed(address, ""); missing == nil {
			covered.Present = SortedSet(append(covered.Present, address))
		}
	}
	return covered, err
}

func coverNamed(file *rules.File, locked []workdir.Locked, core workdir.Core) (Coverage, error) {
	covered := Coverage{WrongHost: map[string]string{}}
	if file == nil {
		return covered, nil
	}
	for _, provider := range file.Providers {
		address, err := core.Address(provider.Source)
		if err != nil {
			return Coverage{}, err
		}
		matched, lookalike := false, ""
		for _, candidate := range locked {
			if provider.Matches(candidate.Address) {
				matched, covered.Named = true, append(covered.Named, candidate.Address)
			} else if WithoutHost(candidate.Address) == WithoutHost(address) {
				lookalike = candidate.Address
			}
		}
		switch {
		case matched:
		case provider.Upstream != "":
			covered.Named = append(covered.Named, address)
		default:
			covered.Absent = append(covered.Absent, address)
			if lookalike != "" {
				covered.WrongHost[address] = lookalike
			}
		}
	}
	covered.Named = SortedSet(covered.Named)
	covered.Absent = slices.DeleteFunc(SortedSet(covered.Absent), func(address string) bool {
		return slices.Contains(covered.Named, address)
	})
	return covered, nil
}

// WithoutHost returns NAMESPACE/TYPE of a provider's address.
func WithoutHost(address string) string {
	_, source, _ := strings.Cut(address, "/")
	return source
}

// AddressesOf lists the addresses of locked providers.
func AddressesOf(locked []workdir.Locked) []string {
	var addresses []string
	for _, provider := range locked {
		addresses = append(addresses, provider.Address)
	}
	return addresses
}

// SortedSet returns the addresses in order, each once.
func SortedSet(addresses []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(addresses)))
}

// ReattachProblems names the providers that core takes from a debugger, which it prefers to any override or package.
func (s Settings) ReattachProblems(core workdir.Core, addresses []string) []workdir.Problem {
	var servers map[string]json.RawMessage
	_ = json.Unmarshal([]byte(s.reattached), &servers)
	var problems []workdir.Problem
	for _, source := range slices.Sorted(maps.Keys(servers)) {
		if address, err := core.Address(source); err == nil && slices.Contains(addresses, address) {
			problems = append(problems, workdir.Problem{Message: fmt.Sprintf("%s names %s, so it runs without the shim", varReattach, address), Fix: "Unset it."})
		}
	}
	return problems
}

// WrongHostMessage is the warning for an entry of Coverage.WrongHost.
func WrongHostMessage(named, actual string) string {
	return fmt.Sprintf("the rules name %s, but the project uses %s. Write %q to fit any host", named, actual, WithoutHost(actual))
}
