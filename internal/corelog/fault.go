package corelog

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
)

// This file holds the fragments of core's messages that it takes to recognise them, and no more.

const (
	nameSyntax    = `[\pL\pN_-]+`
	quotedSyntax  = `"(?:[^"\\]|\\.)*"`
	keySyntax     = `(?:\[(?:\d+|` + quotedSyntax + `)\])?`
	moduleSyntax  = `(?:module\.` + nameSyntax + keySyntax + `\.)*`
	addressSyntax = moduleSyntax + `(?:data\.)?` + nameSyntax + `\.` + nameSyntax + keySyntax

	aboutAddress  = `(?P<address>` + addressSyntax + `)`
	aboutProvider = `(?P<provider>` + quotedSyntax + `)`
	closing       = `\. +This is a bug in the provider, which .* issue tracker\.$`
)

// Why an error cannot be read.
const (
	cutShort  = "it is cut short"
	tooLarge  = "it is larger than 1 MiB"
	rewrapped = "its lines were broken in the middle of words, or it is in words that this tfshim does not know"
)

// Fault is what an error says of a provider's reply.
type Fault struct {
	Failure contract.Failure
	// Kind is Hidden or Other where the error does not say more.
	Kind contract.Kind
	// Path includes a key or an index that came or went.
	Path cty.Path
	// Before is the configuration in an invalid plan, and else the plan. A side that the error does not show is cty.NilVal.
	// For a set, each is one item. For a block count, each is a number.
	Before, After cty.Value
}

// The kinds that only a log has.
const (
	Hidden contract.Kind = "hidden as sensitive"
	Other  contract.Kind = "other"
)

var (
	sentences = sync.OnceValue(func() []*regexp.Regexp {
		return compile(
			`the plan for `+aboutAddress+` to include .*? provider `+aboutProvider+` (?:produced an invalid new value for )?(?P<fault>.*)`+closing,
			`changes to `+aboutAddress+`, provider `+aboutProvider+` produced an unexpected new value(?: for|:) (?P<fault>.*)`+closing,
			`Provider `+aboutProvider+` planned an invalid value for `+aboutAddress+`(?P<fault>.*)`+closing,
			`Provider `+aboutProvider+` has indicated "requires replacement" on `+aboutAddress+` .*`+closing,
			`indicated an unknown value for `+aboutAddress+`(?P<unknown>.*?)\. +All values .*`,
			`the provider (?P<fault>returned a (?:non-)?null object) for `+aboutAddress+`\. .*`,
		)
	})
	providerSource = lazy(`([\w.:-]+)/([\w-]+)/([\w-]+)|^"([\w-]+)"$`)
	typeInAddress  = lazy(`^` + moduleSyntax + `(` + nameSyntax + `)\.`)
)

func compile(expressions ...string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(expressions))
	for i, expression := range expressions {
		compiled[i] = regexp.MustCompile(expression)
	}
	return compiled
}

// providerIn gives a provider of Terraform 0.12, which has no namespace, the one that later versions assume.
func providerIn(quoted string) string {
	switch found := providerSource().FindStringSubmatch(quoted); {
	case found == nil:
		return ""
	case found[2] == "-" || found[4] != "":
		return "registry.terraform.io/hashicorp/" + found[3] + found[4]
	default:
		return found[0]
	}
}

// TypeOf returns the type in a resource's address, and "data" for a data source's.
func TypeOf(address string) string {
	if found := typeInAddress().FindStringSubmatch(address); found != nil {
		return found[1]
	}
	return ""
}

func failureIn(text string) (contract.Failure, bool) {
	text = squeezed(text)
	for _, failure := range []contract.Failure{contract.InvalidPlan, contract.InconsistentPlan, contract.InconsistentResult, contract.InvalidResult} {
		if strings.Contains(text, squeezed(string(failure))) {
			return failure, true
		}
	}
	return "", false
}

// isWhole reports whether a text, without its spaces, ends as core's errors about a reply do.
func isWhole(end string) bool {
	endings := []string{"ownissuetracker.", "valuesinthestate.", "fordebuggingandrecovery."}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(end, ending) }) ||
		strings.HasSuffix(end, "ownrepository.") && strings.Contains(end, "destroying")
}

func recognise(e Error) Error {
	failure, ours := failureIn(e.Summary + " " + e.Detail[:min(len(e.Detail), 60)])
	if !ours {
		return e
	}
	e.Summary = string(failure)
	for _, sentence := range sentences() {
		found := sentence.FindStringSubmatch(e.Detail)
		if found == nil {
			continue
		}
		group := func(name string) string {
			if i := sentence.SubexpIndex(name); i >= 0 {
				return found[i]
			}
			return ""
		}
		e.Address, e.Provider = group("address"), providerIn(group("provider"))
		text := group("fault")
		if sentence.SubexpIndex("unknown") >= 0 {
			text = group("unknown") + ": unknown left"
		}
		if fault, ok := parseFault(text); ok {
			fault.Failure, e.Fault = failure, &fault
			return e
		}
	}
	switch {
	case len(e.Detail) >= maxError:
		e.Damage = tooLarge
	case isWhole(squeezed(e.Detail)):
		e.Damage = rewrapped
	default:
		e.Damage = cutShort
	}
	return e
}

// parseFault reads "PATH: WHAT", or only WHAT for the whole resource.
func parseFault(text string) (Fault, bool) {
	path, rest, ok := cutPath(text)
	if !ok {
		return Fault{}, false
	}
	rest = strings.TrimPrefix(rest, ": ")
	for _, form := range forms() {
		fault := Fault{Kind: form.kind, Path: path, Before: form.before, After: form.after}
		if fault.fill(form.text, rest) {
			return fault, true
		}
	}
	// Other words after a path still give the path, unless they hold a value that did not parse.
	return Fault{Kind: Other, Path: path}, !strings.Contains(rest, "cty.") || strings.Contains(rest, "placeholder") || strings.Contains(rest, "count in") || strings.Contains(rest, "dynamic block")
}

// form is a fragment with %b and %a for the values before and after, %k for a key, and %* for any words.
type form struct {
	text          string
	kind          contract.Kind
	before, after cty.Value
}

func forms() []form {
	null := cty.NullVal(cty.DynamicPseudoType)
	return []form{
		{text: "was known, but now unknown", kind: contract.BecameUnknown, after: cty.DynamicVal},
		{text: "was null, but now %a", kind: contract.ValueChanged, before: null},
		{text: "was %b, but now null", kind: contract.ValueChanged, after: null},
		{text: "was %b, but now %a", kind: contract.ValueChanged},
		{text: "new element %k has appeared", kind: contract.ElementAppeared},
		{text: "element %k has vanished", kind: contract.ElementVanished},
		{text: "planned set element %b does not%*", kind: contract.SetMismatch},
		{text: "actual set element %a does not%*", kind: contract.SetMismatch},
		{text: "%*length changed%*", kind: contract.SetMismatch},
		{text: "block count changed from %b to %a", kind: contract.BlockCountChanged},
		{text: "block count in plan (%a) disagrees with count in config (%b)", kind: contract.BlockCountChanged},
		{text: "planned value %a does not match config value %b%*", kind: contract.DiffersFromConfig},
		{text: "planned value %a for a non-computed%*", kind: contract.NotComputed, before: null},
		{text: "wrong final value type%*", kind: contract.TypeChanged},
		{text: "unknown left", kind: contract.UnknownLeft, after: cty.DynamicVal},
		{text: "changed the planned action%*", kind: contract.ActionChanged},
		{text: "%*but now absent", kind: contract.ObjectAbsent},
		{text: "planned for absence%*", kind: contract.ObjectAbsent},
		{text: "returned a null object", kind: contract.ObjectAbsent},
		{text: "%*but now present", kind: contract.ObjectPresent},
		{text: "planned for existence%*", kind: contract.ObjectPresent},
		{text: "returned a non-null object", kind: contract.ObjectPresent},
		{text: "inconsistent values for sensitive%*", kind: Hidden},
		{text: "sensitive planned value%*", kind: Hidden},
	}
}

// Masked words the fault as core does, with "(value)" for each value. It is built from our own fragments, so no text of a log gets through.
func (f Fault) Masked(fields schema.Object) string {
	path, key := fields.Showable(f.Path), ""
	if len(path) < len(f.Path) {
		f.Kind = Hidden
	}
	if last := len(path) - 1; last >= 0 && (f.Kind == contract.ElementAppeared || f.Kind == contract.ElementVanished) {
		path, key = path[:last], strings.Trim(value.PathName(path[last:]), "[]")
	}
	text := string(f.Kind)
	for _, form := range slices.Backward(forms()) {
		// A form that says "null" fits only a null.
		misfits := form.before != cty.NilVal && form.before.IsNull() && !f.Before.IsNull() || form.after != cty.NilVal && form.after.IsNull() && !f.After.IsNull()
		if form.kind == f.Kind && !misfits {
			text = strings.NewReplacer("%a", "(value)", "%b", "(value)", "%k", key, "%*", " ... ").Replace(form.text)
		}
	}
	return strings.TrimPrefix("."+value.PathName(path)+": "+strings.TrimSpace(text), ".: ")
}

// fill reports whether text has the form.
func (f *Fault) fill(form, text string) bool {
	for {
		words, next, more := strings.Cut(form, "%")
		rest, ok := strings.CutPrefix(text, words)
		if !ok || !more {
			return ok && rest == ""
		}
		form = next[1:]
		if next[0] == '*' {
			words, _, _ := strings.Cut(form, "%")
			text = rest[max(0, strings.LastIndex(rest, words)):]
			continue
		}
		v, after, ok := cutValue(rest)
		switch {
		case !ok:
			return false
		case next[0] == 'b':
			f.Before = v
		case next[0] == 'a':
			f.After = v
		case value.IsPrimitive(v):
			f.Path = f.Path.Index(v)
		}
		text = after
	}
}

// cutPath reads a path as core writes it. The keys of a dynamic object are not quoted, so one with dots becomes several steps.
func cutPath(text string) (path cty.Path, rest string, ok bool) {
	for {
		switch {
		case strings.HasPrefix(text, "."):
			name, _, _ := strings.Cut(text[1:], ": ")
			if end := strings.IndexAny(name, ".["); end >= 0 {
				name = name[:end]
			}
			if name == "" || strings.Contains(name, " ") {
				return nil, "", false
			}
			path, text = path.GetAttr(name), text[1+len(name):]
		case strings.HasPrefix(text, "[") && len(path) > 0:
			key, after, ok := cutValue(text[1:])
			if !ok || !strings.HasPrefix(after, "]") || !value.IsPrimitive(key) {
				return nil, "", false
			}
			path, text = path.Index(key), after[1:]
		default:
			return path, text, len(path) == 0 || strings.HasPrefix(text, ": ")
		}
	}
}

var dataSourceName = lazy(`\bdata\.([a-z][\w-]*)\.`)

// ConditionalType returns the type whose data source and resource are both in an expression that an error quotes, or "".
func ConditionalType(detail string) string {
	for _, found := range dataSourceName().FindAllStringSubmatch(detail, -1) {
		if strings.Count(detail, found[1]+".") > strings.Count(detail, found[0]) {
			return found[1]
		}
	}
	return ""
}
