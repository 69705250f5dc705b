package hidden

import (
	"maps"
	"reflect"
	"slices"

	"github.com/tfshim/tfshim/internal/value"
)

// Effect is what the rules do to a plan at one path.
type Effect string

// The baseline is the plan with no rules, or with the rules to compare against.
const (
	// Hidden is a change that only the baseline makes.
	Hidden Effect = "hidden"
	// Added is a change that only the plan with the rules makes, such as a value that computed plans as unknown.
	Added Effect = "added"
	// Altered is a place that both plans change, from or to different values.
	Altered Effect = "altered"
)

// Difference is one resource or output that the two plans treat differently.
type Difference struct {
	Address        string  `json:"address"`
	Action         string  `json:"action"`
	BaselineAction string  `json:"baseline_action"`
	Paths          []Place `json:"paths"`
}

// Place is a path at which the two plans differ.
type Place struct {
	Path   string `json:"path"`
	Effect Effect `json:"effect"`
}

// Compare returns the differences in the order of their addresses.
func Compare(ruled, baseline Plan) []Difference {
	both := maps.Clone(ruled)
	maps.Copy(both, baseline)
	differences := []Difference{}
	for _, address := range slices.Sorted(maps.Keys(both)) {
		d := Difference{Address: address, Action: ruled[address].action(), BaselineAction: baseline[address].action()}
		d.Paths = comparePaths(ruled[address], baseline[address])
		if len(d.Paths) > 0 || d.Action != d.BaselineAction {
			differences = append(differences, d)
		}
	}
	return differences
}

// comparePaths names a path once. Where one plan changes a whole list or map and the other a part of it, the whole is altered.
func comparePaths(ruled, baseline change) []Place {
	sides := map[Effect]map[string]edit{Added: byPath(ruled.edits(nil, baseline)), Hidden: byPath(baseline.edits(nil, ruled))}
	effects := map[string]Effect{}
	for effect, opposite := range map[Effect]Effect{Added: Hidden, Hidden: Added} {
		for name, own := range sides[effect] {
			switch other, found := holderIn(sides[opposite], own); {
			case !found && effects[name] == "":
				effects[name] = effect
			case found && !reflect.DeepEqual(own, other):
				effects[value.PathName(other.path)] = Altered
			}
		}
	}
	places := []Place{}
	for _, name := range slices.Sorted(maps.Keys(effects)) {
		places = append(places, Place{name, effects[name]})
	}
	return places
}

func byPath(edits []edit) map[string]edit {
	named := map[string]edit{}
	for _, e := range edits {
		named[value.PathName(e.path)] = e
	}
	return named
}

// holderIn returns the edit at the path of e, or above it.
func holderIn(edits map[string]edit, e edit) (edit, bool) {
	for depth := range len(e.path) + 1 {
		if holder, found := edits[value.PathName(e.path[:depth])]; found {
			return holder, true
		}
	}
	return edit{}, false
}
