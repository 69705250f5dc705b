package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/rules"
)

// coverage is how the providers that the rules name meet those of a project.
type coverage struct {
	// present are the addresses that are in the lock file, or whose upstream the rules give.
	present []string
	// absent are the addresses that the others would have. One rules file may serve many root modules.
	absent []string
	// wrongHost maps an absent address to a locked one that differs from it only in the host.
	wrongHost map[string]string
}

// cover accepts nil rules, which name nothing.
func cover(file *rules.File, locked []install.Locked, core install.Core) (coverage, error) {
	covered := coverage{wrongHost: map[string]string{}}
	if file == nil {
		return covered, nil
	}
	for _, provider := range file.Providers {
		address, err := core.Address(provider.Source)
		if err != nil {
			return coverage{}, err
		}
		matched, lookalike := false, ""
		for _, candidate := range locked {
			if provider.Matches(candidate.Address) {
				matched, covered.present = true, append(covered.present, candidate.Address)
			} else if withoutHost(candidate.Address) == withoutHost(address) {
				lookalike = candidate.Address
			}
		}
		switch {
		case matched:
		case provider.Upstream != "":
			covered.present = append(covered.present, address)
		default:
			covered.absent = append(covered.absent, address)
			if lookalike != "" {
				covered.wrongHost[address] = lookalike
			}
		}
	}
	covered.present = sortedSet(covered.present)
	covered.absent = slices.DeleteFunc(sortedSet(covered.absent), func(address string) bool {
		return slices.Contains(covered.present, address)
	})
	return covered, nil
}

func withoutHost(address string) string {
	_, source, _ := strings.Cut(address, "/")
	return source
}

func addressesOf(locked []install.Locked) []string {
	var addresses []string
	for _, provider := range locked {
		addresses = append(addresses, provider.Address)
	}
	return addresses
}

func sortedSet(addresses []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(addresses)))
}

// reattachProblems names the providers that core takes from a debugger, which it prefers to any override or package.
func (e environment) reattachProblems(core install.Core, addresses []string) []install.Problem {
	var servers map[string]json.RawMessage
	_ = json.Unmarshal([]byte(e.reattached), &servers)
	var problems []install.Problem
	for _, source := range slices.Sorted(maps.Keys(servers)) {
		if address, err := core.Address(source); err == nil && slices.Contains(addresses, address) {
			problems = append(problems, install.Problem{Message: fmt.Sprintf("%s names %s, so it runs without the shim", varReattach, address), Fix: "Unset it."})
		}
	}
	return problems
}
