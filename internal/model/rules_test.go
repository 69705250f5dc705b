package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (s *setting) names() (provider, typeName string) {
	if s.provider == builtInManifest {
		return "hashicorp/kubernetes", "kubernetes_manifest"
	}
	return "example/model", "model_app"
}

// rulebook writes the rules that a user would, who knows the setting and has read the manual.
type rulebook struct {
	*setting
	*dice
	// verbs are the blocks, in a random order.
	verbs []string
	// ignores has the block of each field that an ignore names.
	ignores map[*field]string
}

func newRulebook(s *setting, d *dice) *rulebook {
	b := &rulebook{setting: s, dice: d, ignores: map[*field]string{}}
	prefix := ""
	if s.isManifest() {
		prefix = "object."
		if d.may("typed_nulls", 15) {
			b.add("typed_nulls", "object")
		}
	}
	for _, f := range s.root.fields {
		b.describe(f, prefix+f.name, s.server != replacing)
	}
	if s.sendsAllLabels {
		b.add("computed", "labels_all", pick(d, "trigger", `on = "change"`, `on = "unknown_input"`))
	}
	if s.reluctance != "" && !s.reluctance.needsKnown() {
		b.verbs = append(b.verbs, fmt.Sprintf("postpone {\nmessage = %q\non = \"create\"\n}", notServed))
	}
	if s.lag != "" {
		b.verbs = append(b.verbs, "read_again {\nwithin = \"20s\"\n}")
	}
	slices.SortFunc(b.verbs, func(x, y string) int { return cmp.Compare(d.roll(x), d.roll(y)) })
	return b
}

// answer returns a field's ignore once more, with the owner that the user has come to state.
func (b *rulebook) answer(f *field) string {
	return strings.TrimSuffix(b.ignores[f], "}") + fmt.Sprintf("owner = %q\n}", f.owner)
}

func (b *rulebook) add(verb, path string, arguments ...string) {
	b.verbs = append(b.verbs, fmt.Sprintf("%s {\n%s\n}", verb, strings.Join(append([]string{"paths = [" + path + "]"}, arguments...), "\n")))
}

// describe adds the verbs for a field. With merged, a value there that is left out of a write stays on the server.
func (b *rulebook) describe(f *field, path string, merged bool) {
	merged = merged && !f.atomic && (b.server == applying || !f.hasItems())
	if f.ignored {
		b.ignore(f, path, merged)
	}
	if f.declared {
		b.add("items", path, "key = ["+strings.Join(f.key, ", ")+"]")
	}
	if f.isDocument() {
		b.add(fmt.Sprintf("document %q", f.format), path)
	}
	switch f.spelling {
	case "":
	case custom:
		b.add(`equivalent "custom"`, path, `form = trimsuffix(value, ".")`)
	case wholeList:
		b.add(`equivalent "custom"`, path, "whole = true", "form = sort([for item in value : item.name])")
	default:
		b.add(fmt.Sprintf("equivalent %q", f.spelling), path)
	}
	if f.onceKnown {
		b.verbs = append(b.verbs, fmt.Sprintf("replace {\nif_unknown = [%s]\n}", strings.Replace(path, "object.", "manifest.", 1)))
	}
	switch {
	case f.unreturned && f.mask != "":
		b.add("unreturned", path, fmt.Sprintf("mask = %q", f.mask))
	case f.withholds:
		b.add("unreturned", path, fmt.Sprintf("where = item.name == %q", withheldName))
	case f.unreturned:
		b.add("unreturned", path)
	case f.quirk == stale:
		b.add("computed", path, `on = "change"`)
	case f.quirk == derived:
		b.add("computed", path, "inputs = ["+strings.Replace(path, digestName, noteName, 1)+"]")
	case f.quirk == restless:
		b.add("stable", path)
	case f.quirk == forgotten:
		b.add("read_back", path)
	case f.block && !b.isManifest() && b.may("empty_blocks "+path, 10):
		b.add("empty_blocks", path)
	}
	for _, inner := range f.fields {
		b.describe(inner, path+"."+inner.name, merged)
	}
}

func (b *rulebook) ignore(f *field, path string, merged bool) {
	arguments := slices.Concat(b.selection(f, path), b.resend(f, path, merged))
	if f.owner != "" {
		arguments = append(arguments, fmt.Sprintf("owner = %q", f.owner))
	}
	if path == "labels" && b.sendsAllLabels {
		path = "labels, labels_all"
	}
	b.add("ignore", path, arguments...)
	b.ignores[f] = b.verbs[len(b.verbs)-1]
}

func (b *rulebook) selection(f *field, path string) []string {
	var arguments []string
	switch {
	case f.evenIfConfigured:
		arguments = []string{"even_if_configured = true"}
	case f.hasItems():
		arguments = []string{fmt.Sprintf(`where = startswith(item.%s, "mesh")`, f.key[0])}
	case f.kind == dictionary && (!b.hidesInternal || f.inDocument) && b.may("key_regex "+path, 25):
		arguments = []string{fmt.Sprintf(`key_regex = ["^mesh", "^%s$"]`, internalKey)}
	case f.kind == dictionary:
		arguments = []string{fmt.Sprintf(`keys = ["mesh*", %q]`, internalKey)}
	}
	if b.provider == otherManifest {
		arguments = append(arguments, "from = manifest")
	}
	return arguments
}

func (b *rulebook) resend(f *field, path string, merged bool) []string {
	builtIn := b.provider == builtInManifest
	switch {
	case builtIn && b.server == replacing:
		return []string{"resend = true"}
	// The built-in facts are about a pod spec, and do not say that the server merges a Service's ports.
	case !merged || builtIn && !strings.Contains(path, ".ports"):
		return nil
	case b.server == applying && !f.evenIfConfigured || b.may("no resend "+path, 50):
		return []string{"resend = false"}
	default:
		return nil
	}
}

// rulesFile gives each verb a rule of its own.
func (s *setting) rulesFile(verbs []string) string {
	provider, typeName := s.names()
	var file strings.Builder
	fmt.Fprintf(&file, "provider %q {\n", provider)
	if s.reluctance.needsKnown() {
		file.WriteString("use = [\"framework/unknown-values\"]\n")
	}
	for _, verb := range verbs {
		fmt.Fprintf(&file, "resource %q {\n%s%s\n}\n", typeName, s.arguments(verb), verb)
	}
	return file.String() + "}\n"
}

// arguments returns those of the rule that holds a verb.
func (s *setting) arguments(verb string) string {
	if strings.HasPrefix(verb, "read_again") && !s.isManifest() {
		return fmt.Sprintf("id = %q\n", objectID)
	}
	if !strings.HasPrefix(verb, "ignore") {
		return ""
	}
	var lines string
	if s.hasID {
		lines = "id = \"app/${name}\"\n"
	}
	switch {
	case !s.conditional:
		return lines
	case s.isManifest():
		return lines + fmt.Sprintf("when = object.mode == %q\n", modeOn)
	default:
		return lines + fmt.Sprintf("when = mode == %q\n", modeOn)
	}
}
