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
	"github.com/tfshim/tfshim/internal/wire"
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
		"ignore { paths = [%q] }", "ignore {\npaths = [%q]\nkeys = [\"k1\"]\n}", "ignore {\npaths = [%q]\nkeys = [\"k*\"]\n}",
		"ignore {\npaths = [%q]\nwhere = can(item.c0) || item == true\n}",
		"unreturned { paths = [%q] }", "stable { paths = [%q] }", "read_back { paths = [%q] }", "typed_nulls { paths = [%q] }",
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

// holdsAll is includes, for sets and lists whose items can have moved.
func holdsAll(whole, part cty.Value) bool {
	switch {
	case value.IsKeyed(whole) && value.IsKeyed(part):
		return !slices.ContainsFunc(slices.Collect(maps.Keys(part.AsValueMap())), func(key string) bool {
			return !holdsAll(whole.AsValueMap()[key], part.AsValueMap()[key])
		})
	case value.IsSequence(whole) && value.IsSequence(part):
		return !slices.ContainsFunc(part.AsValueSlice(), func(item cty.Value) bool {
			return !slices.ContainsFunc(whole.AsValueSlice(), func(other cty.Value) bool { return holdsAll(other, item) })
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
	trials, retried, stopped := 20**seeds, uint64(0), uint64(0)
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
		if err != nil && strings.HasPrefix(err.Error(), string(contract.InconsistentPlan)) && !keysKnown(fields, trial.update.Config, holdsUnknown) {
			// Items that nothing known identifies can pair otherwise in the re-plan, which stops before the write.
			retried++
			err = w.converge(trial.update.FinalConfig, trial.update.FinalConfig)
		}
		updated := slices.ContainsFunc(w.requests, func(r wire.Request) bool { return r.RPC == wire.Apply && !r.Prior.IsNull() })
		switch {
		case err != nil:
			t.Errorf("seed %d: %v\n%s", seed, err, verbs)
		case !updated && (strings.Contains(verbs, "equivalent") || strings.Contains(verbs, "empty_blocks")):
		case !holdsAll(w.server, trial.update.FinalConfig):
			t.Errorf("seed %d: the server lacks a configured value\n%s", seed, verbs)
		}
	}
	if retried > trials/200 || stopped > trials/100 {
		t.Errorf("of %d updates, %d had to be applied again and %d asked for a key", trials, retried, stopped)
	}
}
