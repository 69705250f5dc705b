package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/brief"
	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

const namesInMessage = 10

func warning(summary, detail string) wire.Diagnostic {
	return wire.Diagnostic{Severity: wire.Warning, Summary: summary, Detail: detail}
}

func failure(summary, detail string) wire.Diagnostic {
	return wire.Diagnostic{Severity: wire.Error, Summary: summary, Detail: detail}
}

func notSent(detail string) wire.Diagnostic {
	return failure("tfshim did not apply this update", detail)
}

// worded returns the diagnostics for the engine's notes, in their order.
func (c *call) worded(notes []normalize.Note) []wire.Diagnostic {
	var diagnostics []wire.Diagnostic
	lists := map[string]bool{}
	for i, note := range notes {
		isOfKind := func(other normalize.Note) bool { return other.Kind == note.Kind }
		switch note.Kind {
		case normalize.WhichItem, normalize.WhichUnknownItem:
			if list := ruleName(c.Schema.Showable(note.At.Paths()[0])); !lists[list] {
				diagnostics, lists[list] = append(diagnostics, c.whichItem(note.Kind, list)), true
			}
		case normalize.Unopened, normalize.Undeclared:
			if !slices.ContainsFunc(notes[:i], isOfKind) {
				diagnostics = append(diagnostics, c.aboutDocuments(note.Kind, notes))
			}
		default:
			diagnostics = append(diagnostics, c.word(note))
		}
	}
	return diagnostics
}

func (c *call) word(note normalize.Note) wire.Diagnostic {
	switch at := c.some(note.At.Paths()); note.Kind {
	case normalize.WhoseValue:
		return c.ownerQuestion(note.At)
	case normalize.GivenToOthers:
		return c.givenToOthers(note.At)
	case normalize.Unmergeable:
		return notSent(fmt.Sprintf("The server's document in %s holds values that others own, and tfshim cannot merge them into your document. The update would delete those values, so nothing was changed.\n\nA merge needs two objects or two arrays, each within the size limit. For a document with nothing of yours in it, write [] or {}.", at))
	case normalize.Unsendable:
		return notSent(fmt.Sprintf("A value that others own at %s cannot go back byte for byte. The value is masked, is binary data, or is text that is not in Unicode's form NFC. The update would damage the value, so nothing was changed.\n\nMove that value to an object that Terraform does not write, or use a resource that writes only your own keys.", at))
	case normalize.NoID:
		return notSent(fmt.Sprintf("The id of the rule at %s reads a value that this resource does not set. Without the id, tfshim cannot read the object before the create, to keep the values that others own. Nothing was changed.\n\nSet that value in the resource, or change the rule's id.", c.identifiedBy().Origin))
	case normalize.StillStored:
		return failure("tfshim could not remove a key", fmt.Sprintf("This update removes a key from %s, but the server has kept the key, because another manager owns it too. Remove the key on the server by hand, and apply again.", at))
	case normalize.NotTaken:
		return failure("tfshim found an inconsistent result after apply", fmt.Sprintf("The change was made, but the server does not hold what you configured at %s. The rule computed covers only what you leave to the server.\n\nIf the server only spells the value differently, add an equivalent block for that path. If the server never returns the value, add an unreturned block.", at))
	case normalize.Forgiven:
		return warning("tfshim left an edit out of this plan", fmt.Sprintf("At %s, your configuration differs from state only in spelling. Writing the new spelling would replace this %s, so the plan leaves the edit out. To write the edit all the same, plan with -replace.", at, c.request.Type))
	case normalize.Unplanned:
		return warning("tfshim shows a value that the provider did not plan", fmt.Sprintf("The provider plans %s as null. The plan shows your configured value instead. The provider gets that value in the apply, but may not use it.", at))
	case normalize.MustResend:
		return warning("tfshim must apply this update", fmt.Sprintf("ignore (%s) sends the values that others own along with this update of %s. Without tfshim, the update may delete or overwrite those values.", originsOf(note.At), c.request.Type))
	case normalize.Renamed:
		return warning("tfshim takes a renamed item for a new one", fmt.Sprintf("This update removes an item of %s and adds another. Values that others own go with the old item, and the new item gets none of them. If you have only renamed the item, add an items block with a key that did not change.", at))
	case normalize.UncheckedRemoval:
		return warning("tfshim cannot check this removal", fmt.Sprintf("The API never returns %s, so what you remove there may stay on the server.", at))
	case normalize.NotRemoved:
		return warning("tfshim found that a removed value is still there", fmt.Sprintf(`The plan removed %s, and the server still holds that value. The value stays in state, so the next plan removes it again. If the server or a controller sets the value, say owner = "others" in the ignore block, or put the value in your configuration.`, at))
	default:
		return c.alteredWarning(note.At, note.Kind == normalize.AlteredFallback)
	}
}

func (c *call) alteredWarning(made normalize.Repairs, isFallback bool) wire.Diagnostic {
	var lines []string
	if isFallback {
		lines = append(lines, "The provider failed to plan this resource, so the plan is your configuration.")
	}
	paths := map[*normalize.Verb][]cty.Path{}
	for _, repair := range made {
		paths[repair.Verb] = append(paths[repair.Verb], repair.Paths...)
	}
	for _, rule := range c.matched {
		before := len(lines)
		for _, verb := range rule.Verbs {
			if len(paths[verb]) > 0 {
				lines = append(lines, fmt.Sprintf("%s (%s) on %s: %s", verb.Name, verb.Origin, c.request.Type, c.some(paths[verb])))
			}
		}
		if len(lines) > before && rule.Reason != "" {
			lines = append(lines, "Reason: "+rule.Reason)
		}
	}
	return warning("tfshim altered this plan", strings.Join(lines, "\n"))
}

func (c *call) whichItem(kind normalize.NoteKind, list string) wire.Diagnostic {
	cause := "Items of %s changed, and they have no key that tells them apart."
	if kind == normalize.WhichUnknownItem {
		cause = "Items of %s hold values that are not known until apply, and no key that is known tells them apart."
	}
	return failure("tfshim cannot tell which item is which", fmt.Sprintf(cause+` Values that others own could be lost or land on the wrong item, so nothing was changed.

Add this to the rule for %s, with attributes that you set, that are known when you plan, and that identify an item:

  items {
    paths = [%[1]s]
    key   = [...]
  }

If the items of this list never change their positions, write key = [].`, list, c.request.Type))
}

// aboutDocuments makes one warning of all the notes of a kind.
func (c *call) aboutDocuments(kind normalize.NoteKind, notes []normalize.Note) wire.Diagnostic {
	var lines []string
	for _, note := range notes {
		switch paths := note.At.Paths(); {
		case note.Kind != kind:
		case kind == normalize.Unopened:
			lines = append(lines, fmt.Sprintf("The document in %s %s.", c.some(paths), note.Detail))
		default:
			lines = append(lines, rules.DocumentBlock(document.Format(note.Detail), ruleName(paths[0])))
		}
	}
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	if kind == normalize.Unopened {
		return warning("tfshim left a document alone", strings.Join(lines, "\n")+"\nIt is compared and written as plain text.")
	}
	return warning("tfshim rules: a path goes on past a string", fmt.Sprintf("To reach inside the string, add this to the rule for %s:\n\n  %s", c.request.Type, strings.Join(lines, "\n  ")))
}

// inUpstreamsWords gives each diagnostic a line.
func inUpstreamsWords(diagnostics []wire.Diagnostic) string {
	lines := make([]string, len(diagnostics))
	for i, d := range diagnostics {
		lines[i] = strings.TrimSuffix(d.Summary+": "+d.Detail, ": ")
	}
	return strings.Join(lines, "\n")
}

// some names the first few paths.
func (c *call) some(paths []cty.Path) string {
	return brief.List(value.PathNames(c.engine.Showable(paths...)), namesInMessage)
}

func originsOf(repairs normalize.Repairs) string {
	origins := make([]string, len(repairs))
	for i, repair := range repairs {
		origins[i] = repair.Verb.Origin
	}
	return brief.List(origins, namesInMessage)
}

// ruleName writes a path without its items, as a rule would have it.
func ruleName(path cty.Path) string { return value.PathName(value.WithoutItems(path)) }

// merged has each verb once, and paths that are fit to print.
func (c *call) merged(made normalize.Repairs) normalize.Repairs {
	var merged normalize.Repairs
	at := map[*normalize.Verb]int{}
	for _, repair := range made {
		i, seen := at[repair.Verb]
		if !seen {
			i = len(merged)
			at[repair.Verb], merged = i, append(merged, normalize.Repair{Verb: repair.Verb})
		}
		merged[i].Paths = append(merged[i].Paths, c.engine.Showable(repair.Paths...)...)
		merged[i].Kept = append(merged[i].Kept, c.engine.Showable(repair.Kept...)...)
	}
	return merged
}
