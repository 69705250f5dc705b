package repair

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/lab/generate"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
)

func fieldPaths(fields schema.Object, prefix string) []string {
	var paths []string
	for _, name := range fields.Names() {
		inner := prefix + name + "."
		if fields[name].Nesting == schema.Map {
			inner += "*."
		}
		paths = append(append(paths, prefix+name), fieldPaths(fields[name].Fields, inner)...)
	}
	return paths
}

// anyVerbs returns up to three verbs, each on a field at any depth or on everything.
func anyVerbs(random *rand.Rand, fields schema.Object) string {
	verbs := []string{
		"computed {\npaths = [%q]\n}", "computed {\npaths = [%q]\non = \"change\"\n}", "empty_blocks { paths = [%q] }",
		"ignore {\npaths = [%q]\n}", "ignore {\npaths = [%q]\nkeys = [\"k1\"]\n}", "ignore {\npaths = [%q]\nkeys = [\"k*\"]\n}",
		"ignore {\npaths = [%q]\nwhere = can(item.c0) || item == true\n}",
		"unreturned { paths = [%q] }", "stable { paths = [%q] }", "read_back { paths = [%q] }", "typed_nulls { paths = [%q] }",
		"computed {\npaths = [\"*\"]\ninputs = [%q]\n}", "equivalent \"custom\" {\npaths = [%q]\nwhole = true\nform = value\n}", "read_again {} # %q",
	}
	for _, kind := range value.Spellings() {
		form := ""
		if kind == value.Custom {
			form = `form = trimsuffix(value, ".")`
		}
		verbs = append(verbs, `equivalent "`+string(kind)+"\" {\npaths = [%q]\n"+form+"\n}")
	}
	paths := append(fieldPaths(fields, ""), "*")
	var chosen []string
	for range 1 + random.IntN(3) {
		verb, path := verbs[random.IntN(len(verbs))], paths[random.IntN(len(paths))]
		if !strings.HasPrefix(verb, "empty_blocks") || !strings.Contains(path, "*") {
			chosen = append(chosen, fmt.Sprintf(verb, path))
		}
	}
	return strings.Join(chosen, "\n")
}

// forgivesEmptiness reports whether a verb may leave one spelling of nothing on the server in place of another. The
// other verbs that forgive the user's edits are for quantities, durations and times, which are not generated.
func forgivesEmptiness(verbs string) bool {
	return strings.Contains(verbs, `"empty"`) || strings.Contains(verbs, `"omitted"`) || strings.Contains(verbs, "empty_blocks")
}

// holdsAll is includes, for sets and lists whose items can have moved. With forgiving, an empty part is always held.
func holdsAll(whole, part cty.Value, forgiving bool) bool {
	switch {
	case forgiving && value.OnlyZeros(part) && value.OnlyZeros(whole):
		return true
	case value.IsKeyed(whole) && value.IsKeyed(part):
		return !slices.ContainsFunc(slices.Collect(maps.Keys(part.AsValueMap())), func(key string) bool {
			return !holdsAll(whole.AsValueMap()[key], part.AsValueMap()[key], forgiving)
		})
	case value.IsSequence(whole) && value.IsSequence(part):
		return !slices.ContainsFunc(part.AsValueSlice(), func(item cty.Value) bool {
			return !slices.ContainsFunc(whole.AsValueSlice(), func(other cty.Value) bool { return holdsAll(other, item, forgiving) })
		})
	default:
		return value.Includes(whole, part)
	}
}

// keysKnown reports whether every item, in the lists and sets that count, has required primitives, all known, that no other item shares.
func keysKnown(fields schema.Object, config cty.Value, counts func(list cty.Value) bool) bool {
	for path, list := range cty.DeepValues(config) {
		field, exact := fields.At(path)
		seen := map[string]bool{}
		for _, item := range value.Items(list) {
			var key []cty.Value
			for name, attribute := range value.Entries(item) {
				if inner := field.Fields[name]; exact && inner != nil && inner.Required && inner.Type.IsPrimitiveType() {
					key = append(key, cty.ObjectVal(map[string]cty.Value{name: attribute}))
				}
			}
			slices.SortFunc(key, func(a, b cty.Value) int { return strings.Compare(a.GoString(), b.GoString()) })
			whole := cty.TupleVal(key)
			if counts(list) && (len(key) == 0 || !whole.IsWhollyKnown() || seen[whole.GoString()]) {
				return false
			}
			seen[whole.GoString()] = true
		}
	}
	return true
}

func anyList(list cty.Value) bool { return slices.ContainsFunc(value.Items(list), value.IsKeyed) }

func holdsUnknown(list cty.Value) bool { return !list.IsWhollyKnown() }

// A rule outlives the bug that it is for, and a glob puts it on types that never had the bug.
func TestRulesDoNoHarmToAFlawlessProvider(t *testing.T) {
	t.Parallel()
	trials := 20 * *seeds
	var judged, retried, stopped, asked uint64
	for seed := range trials {
		g := generate.New(seed)
		fields := withoutWriteOnly(g.Schema())
		fields["name"] = &schema.Field{Type: cty.String, Required: true}
		trial := trial{create: g.Change(fields).FinalConfig, update: g.Change(fields)}
		bare := newWorld(t, fields, "")
		if trial.run(bare) != nil {
			continue
		}
		verbs := anyVerbs(rand.New(rand.NewPCG(seed, 1)), fields)
		w := newWorld(t, fields, verbs)
		err := trial.run(w)
		if err != nil && strings.Contains(err.Error(), cannotTell) && (!keysKnown(fields, trial.create, anyList) || !keysKnown(fields, trial.update.Config, anyList)) {
			stopped++
			continue
		}
		if err != nil && strings.Contains(err.Error(), "whose value") && strings.Contains(verbs, "ignore") {
			// Nobody else writes to this server, so whatever is in question is the user's.
			asked++
			verbs = strings.ReplaceAll(verbs, "ignore {\n", "ignore {\nowner = \"shared\"\n")
			w.use(verbs)
			err = w.converge(trial.update.Config, trial.update.FinalConfig)
		}
		if err != nil && strings.HasPrefix(err.Error(), string(contract.InconsistentPlan)) && !keysKnown(fields, trial.update.Config, holdsUnknown) {
			// Items that nothing known identifies can pair otherwise in the re-plan, which stops before the write.
			retried++
			err = w.converge(trial.update.FinalConfig, trial.update.FinalConfig)
		}
		judged++
		got, want := w.server, bare.server
		forgiving := forgivesEmptiness(verbs)
		switch {
		case err != nil:
			t.Errorf("seed %d: %v\n%s", seed, err, verbs)
		case !holdsAll(got, trial.update.FinalConfig, forgiving):
			t.Errorf("seed %d: the server lacks a configured value, in one of %v\n%s", seed, w.object(got).Differing(w.object(want)), verbs)
		case !holdsAll(want, got, forgiving):
			t.Errorf("seed %d: the server holds a value that it would not with no rules, in one of %v\n%s", seed, w.object(got).Differing(w.object(want)), verbs)
		}
	}
	t.Logf("of %d updates, %d were judged, %d asked for an owner, %d had to be applied again and %d asked for a key", trials, judged, asked, retried, stopped)
	if judged < trials*3/4 || retried > trials/200 || stopped > trials/100 {
		t.Error("at least three in four must be judged, at most one in 200 be applied again, and one in 100 ask for a key")
	}
}
