package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
)

// server is a difference as the server sees it: it has live where Terraform wanted own.
type server struct {
	live, own cty.Value
	// added are the items that only live has, and missing those that only own has.
	added, missing []cty.Value
}

// foreign drafts an ignore for what the server added, and for nothing else.
func (r Drafter) foreign(found Remedy, f *Failure, d Difference, s server) Remedy {
	path, live, own, added := r.rulePath(d.Path), s.live, s.own, s.added
	onlyAdded := len(added) > 0 && len(s.missing) == 0
	found.AddedItems = onlyAdded
	isMap := value.IsKeyed(live) && live.Type().IsMapType()
	switch last := d.Path[len(d.Path)-1]; {
	case onlyAdded && r.where(added, own) != "":
		found.Drafts = []Draft{{Verb: rules.Ignore, Path: path, Where: r.where(added, own)}}
	case onlyAdded && (d.Document.Format != "" && own != cty.NilVal || d.Written && len(value.Children(own)) > 0 || r.Shared[value.PathName(path)]):
		found.Advice = fmt.Sprintf("The server adds items to %s, and a rule must tell them from yours by a value. %s an ignore for it "+
			"with a where, such as: where = item.name == \"sidecar\"", value.PathName(path), r.withValuesOr("write"))
	case d.Written && (!IsEmpty(own) || !isMap):
		found.Advice, found.Forbids = LostWrite+r.ifSensitiveDocument(d), true
	case live.IsNull() || !IsEmpty(own) || value.IsItemStep(last):
		found.Advice = NoVerb
	case !r.HasValues && r.Fields.InSensitive(d.Path) && (isMap || len(r.Fields.Showable(d.Path)) < len(d.Path)):
		found.AddedKeys = true
		found.Advice = fmt.Sprintf("The server adds keys to %s, which is sensitive, so they are not named here. %s an ignore for it with those keys.",
			value.PathName(path), r.withValuesOr("write"))
	case own == cty.NilVal && len(path) > 1:
		found.Drafts = []Draft{{Verb: rules.Ignore, Path: path[:len(path)-1], Key: new(keyOf(last))}}
	case isMap && !r.isBlock(d.Path):
		for _, key := range slices.Sorted(maps.Keys(live.AsValueMap())) {
			found.Drafts = append(found.Drafts, Draft{Verb: rules.Ignore, Path: path, Key: &key})
		}
	default:
		found.Drafts = []Draft{{Verb: rules.Ignore, Path: path}}
	}
	for i := range found.Drafts {
		found.Drafts[i].From, found.AddedKeys = d.From, found.Drafts[i].Key != nil
		found.Drafts[i].Owner = r.ownerOf(f, d, added)
	}
	wasHeld := func(item cty.Value) bool {
		return slices.ContainsFunc(value.Children(d.Held), func(other cty.Value) bool {
			name := value.Entries(item)["name"]
			return value.Includes(item, other) || value.Filled(name) && value.Same(name, value.Entries(other)["name"])
		})
	}
	had := "had"
	if !d.Held.IsKnown() {
		had = "may have had"
	}
	if found.Advice == "" && !IsEmpty(d.Held) && (!onlyAdded || !d.Held.IsKnown() || slices.ContainsFunc(added, wasHeld)) {
		found.Advice = fmt.Sprintf("Terraform %s a value at %s and asked for its removal, so that write may have been lost. "+
			"If the value is somebody else's, add: %s", had, value.PathName(path), Hint(found.Drafts))
	}
	return found
}

// ifSensitiveDocument has a further sentence for two sensitive texts, since no trace shows what is inside those.
func (r Drafter) ifSensitiveDocument(d Difference) string {
	isText := func(v cty.Value) bool { return value.Filled(v) && v.Type() == cty.String && !IsEmpty(v) }
	if !r.isField(d.Path) || !r.Fields.InSensitive(d.Path) || !isText(d.Before) || !isText(d.After) {
		return ""
	}
	return fmt.Sprintf(" %[1]s is sensitive, so tfshim does not show what differs inside it. If it holds JSON and the server only adds keys, "+
		`add: document "json" { paths = [%[1]s] }, and ignore with paths = [%[1]s], just those keys, and owner = "others". `+
		"Where the server keeps keys that an update leaves out, also set resend = false. What you set stays managed.",
		value.PathName(r.rulePath(d.Path)))
}

// withValuesOr starts a sentence. It does not ask for a trace with values if this is one.
func (r Drafter) withValuesOr(verb string) string {
	if r.HasValues {
		return strings.ToUpper(verb[:1]) + verb[1:]
	}
	return "Record a new trace with --trace DIR --trace-values and run `tfshim explain DIR`, or " + verb
}

// labelsOf returns what may name an item, the likeliest first: the item itself, and then its attributes.
func labelsOf(item cty.Value) []string {
	labels := []string{"", "name", "key", "id"}
	for _, name := range slices.Sorted(maps.Keys(value.Entries(item))) {
		lower := strings.ToLower(name)
		if hclsyntax.ValidIdentifier(name) && (strings.HasSuffix(lower, "name") || strings.HasSuffix(lower, "id") || strings.HasSuffix(lower, "arn")) {
			labels = append(labels, name)
		}
	}
	return labels
}

// where returns a condition that picks the added items by name, or nothing if there is no name to quote.
func (r Drafter) where(added []cty.Value, own cty.Value) string {
	for _, name := range labelsOf(added[0]) {
		label := func(item cty.Value) cty.Value {
			if name == "" {
				return item
			}
			return value.Entries(item)[name]
		}
		var tests []string
		for _, item := range added {
			v := label(item)
			taken := slices.ContainsFunc(value.Children(own), func(other cty.Value) bool { return value.Identical(label(other), v) })
			if r.Quotable != nil && value.Filled(v) && v.Type() == cty.String && r.Quotable(v) && !taken {
				tests = append(tests, strings.TrimSuffix(rules.Item+"."+name, ".")+" == "+rules.Quote(v.AsString()))
			}
		}
		if len(tests) == len(added) {
			return strings.Join(slices.Compact(tests), " || ")
		}
	}
	return ""
}
