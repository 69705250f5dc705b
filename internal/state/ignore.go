package state

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// maxTypo is how many letters a path can be off from one in state and still be taken for a slip.
const maxTypo = 2

// Ignoring drafts the rules that do for some instances what ignore_changes would.
type Ignoring struct {
	// Targets are instances of one resource block, at least one.
	Targets  []Instance
	State    State
	Provider schema.Provider
	// Source is the provider's address as the rules are to have it.
	Source string
}

// Draft returns a resource block for each target. Targets that one condition picks share a block.
func (g Ignoring) Draft(paths []string) ([]string, error) {
	first := g.Targets[0]
	if first.Kind != schema.Resource {
		return nil, fmt.Errorf("%s is a data source, which has no changes to ignore", first.Address)
	}
	fields, err := g.Provider.Type(schema.Resource, first.Type)
	if err != nil {
		return nil, err
	}
	set, err := g.load(ruleText(first, "", paths))
	if err != nil {
		return nil, err
	}
	// The rule for the paths comes first, and then the facts of its type.
	bound := set.For(schema.Resource, first.Type, fields)
	if mirrored := inMirrors(paths, bound); !slices.Equal(mirrored, paths) {
		return g.Draft(mirrored)
	}
	ignored := bound[0].Verbs[0].Paths
	if err := g.checkSpelling(ignored, fields); err != nil {
		return nil, err
	}

	targeted := map[string]bool{}
	for _, target := range g.Targets {
		targeted[target.Address] = true
	}
	others := slices.DeleteFunc(slices.Clone(g.State.Instances), func(instance Instance) bool { return targeted[instance.Address] })
	var blocks []string
	drafted := map[string]bool{}
	for _, target := range g.Targets {
		when, err := g.firstThatSpares(others, target, g.conditions(target, target.part(fields, fields.Names()), fields, ignored), paths)
		if err != nil {
			return nil, err
		}
		if !drafted[when] {
			blocks, drafted[when] = append(blocks, ruleText(target, when, paths)), true
		}
	}
	return blocks, nil
}

// firstThatSpares returns the first of the conditions that picks none of the others.
func (g Ignoring) firstThatSpares(others []Instance, target Instance, conditions, paths []string) (string, error) {
	refusal := fmt.Errorf("%s has no name or id that a rule could hold: each is missing, a placeholder, sensitive, a generated value or among the paths. "+
		"Write a rule with a `when` of your own", target.Address)
	for _, when := range conditions {
		set, err := g.load(ruleText(target, when, paths))
		if err != nil {
			return "", err
		}
		selections, err := Select(append([]Instance{target}, others...), target.Provider, set, g.Provider)
		if err != nil {
			return "", err
		}
		picked := selections[0].Addresses
		switch {
		case len(picked) == 0 || picked[0] != target.Address:
			return "", fmt.Errorf("the state of %s does not fit the provider's schema. Apply, or refresh, first", target.Address)
		case len(picked) == 1:
			return when, nil
		}
		refusal = fmt.Errorf("a provider sees no addresses, and a rule that picks %s by its name or id would pick %s too. Write a rule with a `when` of your own",
			target.Address, strings.Join(picked[1:min(len(picked), 1+nearestShown)], ", "))
	}
	return "", refusal
}

// Text returns a provider block with some of the blocks that Draft returned.
func (g Ignoring) Text(blocks ...string) string {
	return fmt.Sprintf("provider %s {\n%s}\n", rules.Quote(g.Source), strings.Join(blocks, "\n"))
}

func ruleText(target Instance, when string, paths []string) string {
	bare := regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*|\[\d+\])*$`)
	written := slices.Clone(paths)
	for i, path := range paths {
		if !bare.MatchString(path) {
			written[i] = rules.Quote(path)
		}
	}
	if when != "" {
		when = "    when   = " + when + "\n"
	}
	return fmt.Sprintf(`  resource %s {
    reason = %s
%s
    ignore {
      paths              = [%s]
      even_if_configured = true
    }
  }
`, rules.Quote(target.Type), rules.Quote("Ignores changes to "+target.Address), when, strings.Join(written, ", "))
}

// load checks a draft as the shim will. Its mistakes are in the user's arguments, so they have no file and line.
func (g Ignoring) load(block string) (rules.Set, error) {
	file, err := rules.Parse("draft", []byte(g.Text(block)))
	set := file.Select(g.Targets[0].Provider, "")
	if err == nil {
		err = set.Check(g.Provider)
	}
	if mistakes, ok := errors.AsType[rules.Mistakes](err); ok {
		err = errors.New(mistakes[0].Detail)
	}
	return set, err
}

// inMirrors turns a path as ignore_changes has it, such as manifest.spec, into the one that follows the server: object.spec.
func inMirrors(paths []string, bound []*rules.Rule) []string {
	mirrored := slices.Clone(paths)
	for _, rule := range bound {
		for _, verb := range rule.Verbs {
			for i, path := range paths {
				rest, ok := strings.CutPrefix(path, verb.From)
				nameEnds := rest == "" || rest[0] == '.' || rest[0] == '['
				if verb.Name == normalize.Mirror && ok && nameEnds {
					mirrored[i] = verb.Paths[0].String() + rest
				}
			}
		}
	}
	return mirrored
}

// checkSpelling is for the keys of maps and dynamic values, which no schema lists.
// A path that names nothing in state is fine, unless a path in state is so like it that it is probably a typo.
func (g Ignoring) checkSpelling(ignored []normalize.Path, fields schema.Object) error {
	known, found := map[string]bool{}, make([]bool, len(ignored))
	for _, target := range g.Targets {
		whole := target.part(fields, fields.Names())
		_ = cty.Walk(whole, func(path cty.Path, _ cty.Value) (bool, error) {
			known[value.PathName(path)] = true
			return !target.hides(path, fields), nil
		})
		for i, path := range ignored {
			path.Visit(whole, func(v cty.Value) { found[i] = found[i] || v != cty.NilVal })
		}
	}
	var names []string
	for name := range known {
		names = append(names, withoutIndexes(name))
	}
	for i, path := range ignored {
		given := withoutIndexes(path.String())
		if near := nearest(given, names)[0]; !found[i] && near != given && levenshtein.Distance(given, near, nil) <= maxTypo {
			return fmt.Errorf("%s has nothing at %s. Did you mean %s? If not, write the rule by hand", g.Targets[0].Address, path, near)
		}
	}
	return nil
}

// withoutIndexes writes a path with names alone, as a rule may.
func withoutIndexes(path string) string {
	return regexp.MustCompile(`\["([\w-]+)"\]`).ReplaceAllString(regexp.MustCompile(`\[(\d+|\*)\]`).ReplaceAllString(path, ""), ".$1")
}
