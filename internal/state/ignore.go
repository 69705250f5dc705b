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
)

// maxTypo is how many letters a path can be off from one in state and still be taken for a slip.
const maxTypo = 2

// Ignoring drafts the rule that does for one instance what ignore_changes would.
type Ignoring struct {
	Target Instance
	// All are the instances in state, Target among them.
	All      []Instance
	Provider schema.Provider
	// Source is the provider's address as the rule is to have it.
	Source string
}

// Draft returns a provider block with the one rule.
func (g Ignoring) Draft(paths []string) (string, error) {
	if g.Target.Kind != schema.Resource {
		return "", fmt.Errorf("%s is a data source, which has no changes to ignore", g.Target.Address)
	}
	fields, err := g.Provider.Type(schema.Resource, g.Target.Type)
	if err != nil {
		return "", err
	}
	bound, err := g.bind(paths, fields)
	if err != nil {
		return "", err
	}
	if mirrored := inMirrors(paths, bound); !slices.Equal(mirrored, paths) {
		return g.Draft(mirrored)
	}
	whole, ignored := g.Target.part(fields, fields.Names()), bound[0].Verbs[0].Paths
	if err := g.checkSpelling(ignored, whole, fields); err != nil {
		return "", err
	}

	refusal := fmt.Errorf("%s has no name or id that a rule could hold: each is missing, a placeholder, sensitive or among the paths. Write a rule with a `when` of your own", g.Target.Address)
	for _, when := range g.conditions(whole, fields, ignored) {
		text := g.text(when, paths)
		others, err := g.othersPickedBy(text)
		if err != nil || len(others) == 0 {
			return text, err
		}
		refusal = fmt.Errorf("a provider sees no addresses, and a rule that picks %s by its name or id would pick %s too. Write a rule with a `when` of your own",
			g.Target.Address, strings.Join(others[:min(len(others), nearestShown)], ", "))
	}
	return "", refusal
}

func (g Ignoring) text(when string, paths []string) string {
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
	return fmt.Sprintf(`provider %s {
  resource %s {
    reason = %s
%s
    ignore {
      paths              = [%s]
      even_if_configured = true
    }
  }
}
`, rules.Quote(g.Source), rules.Quote(g.Target.Type), rules.Quote("Ignores changes to "+g.Target.Address), when, strings.Join(written, ", "))
}

// load checks a draft as the shim will. Its mistakes are in the user's arguments, so they have no file and line.
func (g Ignoring) load(text string) (rules.Set, error) {
	file, err := rules.Parse("draft", []byte(text))
	set := file.Select(g.Target.Provider, "")
	if err == nil {
		err = set.Check(g.Provider)
	}
	if mistakes, ok := errors.AsType[rules.Mistakes](err); ok {
		err = errors.New(mistakes[0].Detail)
	}
	return set, err
}

// bind returns the rule for the paths, then the facts of its type.
func (g Ignoring) bind(paths []string, fields schema.Object) ([]*rules.Rule, error) {
	set, err := g.load(g.text("", paths))
	if err != nil {
		return nil, err
	}
	return set.For(schema.Resource, g.Target.Type, fields), nil
}

// inMirrors turns a path as ignore_changes has it, such as manifest.spec, into the one that follows the server: object.spec.
func inMirrors(paths []string, bound []*rules.Rule) []string {
	mirrored := slices.Clone(paths)
	for _, rule := range bound {
		for _, verb := range rule.Verbs {
			for i, path := range paths {
				rest, ok := strings.CutPrefix(path, verb.ConfiguredIn)
				if verb.Name == rules.Mirror && ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
					mirrored[i] = verb.Paths[0].String() + rest
				}
			}
		}
	}
	return mirrored
}

// checkSpelling is for the keys of maps and dynamic values, which no schema lists.
// A path that names nothing in state is fine, unless another is very like it.
func (g Ignoring) checkSpelling(ignored []rules.Path, whole cty.Value, fields schema.Object) error {
	var known []string
	_ = cty.Walk(whole, func(path cty.Path, _ cty.Value) (bool, error) {
		known = append(known, withoutIndexes(value.PathName(path)))
		return !g.Target.hides(path, fields), nil
	})
	for _, path := range ignored {
		found, given := false, withoutIndexes(path.String())
		path.Visit(whole, func(v cty.Value) { found = found || v != cty.NilVal })
		if near := nearest(given, known)[0]; !found && near != given && levenshtein.Distance(given, near, nil) <= maxTypo {
			return fmt.Errorf("%s has nothing at %s. Did you mean %s? If not, write the rule by hand", g.Target.Address, path, near)
		}
	}
	return nil
}

// withoutIndexes writes a path with names alone, as a rule may.
func withoutIndexes(path string) string {
	return regexp.MustCompile(`\["([\w-]+)"\]`).ReplaceAllString(regexp.MustCompile(`\[(\d+|\*)\]`).ReplaceAllString(path, ""), ".$1")
}

func (g Ignoring) othersPickedBy(text string) ([]string, error) {
	set, err := g.load(text)
	if err != nil {
		return nil, err
	}
	selections, err := Select(g.All, g.Target.Provider, set, g.Provider)
	if err != nil {
		return nil, err
	}
	picked := selections[0].Addresses
	if !slices.Contains(picked, g.Target.Address) {
		return nil, fmt.Errorf("the state of %s does not fit the provider's schema. Apply, or refresh, first", g.Target.Address)
	}
	return slices.DeleteFunc(picked, func(address string) bool { return address == g.Target.Address }), nil
}
