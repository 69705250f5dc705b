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
	// Present are the addresses that are in the lock file, or whose upstream the rules give. Under auto, the rules need not name them.
	Present []string
	// Absent are the addresses that the others would have. One rules file may serve many root modules.
	Absent []string
	// WrongHost maps an absent address to a locked one that differs from it only in the host.
	WrongHost map[string]string
}

// Cover accepts nil rules, which name nothing.
func (s Settings) Cover(project workdir.Project, file *rules.File, locked []workdir.Locked, core workdir.Core) (Coverage, error) {
	covered := Coverage{WrongHost: map[string]string{}}
	// A provider that is not installed is left to core, which reports it or finds it through the user's own override.
	covered.Present = slices.DeleteFunc(AddressesOf(locked), func(address string) bool {
		if !file.HasAuto(address, s.Auto) {
			return true
		}
		_, err := project.Installed(address, "")
		return err != nil
	})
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
				matched, covered.Present = true, append(covered.Present, candidate.Address)
			} else if WithoutHost(candidate.Address) == WithoutHost(address) {
				lookalike = candidate.Address
			}
		}
		switch {
		case matched:
		case provider.Upstream != "":
			covered.Present = append(covered.Present, address)
		default:
			covered.Absent = append(covered.Absent, address)
			if lookalike != "" {
				covered.WrongHost[address] = lookalike
			}
		}
	}
	covered.Present = SortedSet(covered.Present)
	covered.Absent = slices.DeleteFunc(SortedSet(covered.Absent), func(address string) bool {
		return slices.Contains(covered.Present, address)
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
