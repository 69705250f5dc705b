package explain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/trace"
)

type calls = []trace.Messages

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestDrafts(t *testing.T) {
	const sized = `id = "1", size = 1`
	settled := created(`size = 1`, `id = unknown, size = 1`, sized)
	for _, test := range []struct {
		name   string
		trace  walks
		want   string
		status Status
	}{
		{
			"a key that a mirror gains is ignored by name",
			created(`tags = {a = "1"}`, `tags = {a = "1"}, tags_all = {a = "1"}`, `tags = {a = "1"}, tags_all = {a = "1", b = "2"}`),
			`ignore { paths = [tags_all] keys = ["b"] }`, Proven,
		},
		{
			"a dry run's value is unknown, and nothing around it",
			created(`manifest = {a = 1}`, `manifest = {a = 1}, object = {a = 1, uid = "x"}`, `manifest = {a = 1}, object = {a = 1, uid = "y"}`),
			`computed { paths = [object.uid] on = "change" }`, Proven,
		},
		{
			"a value that is planned with no right to be",
			walks{{plan("null", `size = 1`, `size = 1, name = "default"`)}},
			`computed { paths = [name] on = "change" } ignore { paths = [name] }`, Proven,
		},
		{
			"a repair at the re-plan brings the result's failure to light",
			walks{
				{plan("null", `name = unknown`, `name = unknown, etag = "a"`)},
				{plan("null", `name = "n"`, `name = "n", etag = "a"`), apply("null", `name = "n"`, `name = "n", etag = "a"`, `name = "N", etag = "b"`)},
			},
			`computed { paths = [etag] on = "change" } equivalent "case" { paths = [name] }`, Proven,
		},
		{
			"a set of strings in another case",
			created(`ports = ["http", "ssh"]`, `ports = ["http", "ssh"]`, `ports = ["HTTP", "SSH"]`),
			`equivalent "case" { paths = [ports] }`, Proven,
		},
		{
			"an item that the server adds is named",
			created(`ports = ["http"]`, `ports = ["http"]`, `ports = ["http", "probe"]`),
			`ignore { paths = [ports] where = item == "probe" }`, Proven,
		},
		{
			"a spelling that comes back with every Read",
			walks{{read(`id = "1", name = "eu"`, `id = "1", name = "EU"`), plan(`id = "1", name = "EU"`, `name = "eu"`, `id = "1", name = "eu"`)}},
			`equivalent "case" { paths = [name] }`, Unproven,
		},
		{
			"a default that is back after the apply that removed it",
			settled.then(
				calls{read(sized, sized+`, name = "d"`), plan(sized+`, name = "d"`, `size = 1`, sized)},
				calls{plan(sized+`, name = "d"`, `size = 1`, sized), apply(sized+`, name = "d"`, `size = 1`, sized, sized)},
				calls{read(sized, sized+`, name = "d"`), plan(sized+`, name = "d"`, `size = 1`, sized)},
			),
			`ignore { paths = [name] }`, Unproven,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := test.trace.explain("")
			if !got.OK || len(got.Findings) != 1 || got.Findings[0].Status != test.status || !strings.HasSuffix(oneLine(got.Rules), `." `+test.want+" } }") {
				t.Fatalf("got %v", got)
			}
			if again := test.trace.explain(got.Rules); again.Rules != "" || !again.OK {
				t.Fatalf("with the draft in place: %v", again)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	const sized = `id = "1", size = 1`
	for _, test := range []struct {
		name  string
		trace walks
		want  string
	}{
		{"a lost resource", created(`size = 1`, `size = 1`, "null"), lostResource},
		{"a value that was not written", created(`size = 2`, `size = 2`, `size = 1`), lostWrite},
		{"even beside one that could be repaired", created(`size = 2, name = "a"`, `size = 2, name = "a"`, `size = 1, name = "A"`), lostWrite},
		{"a key that was not written", created(`tags = {a = "1", b = "2"}`, `tags = {a = "1", b = "2"}`, `tags = {a = "1"}`), lostWrite},
		{"an item that was not written", created(`ports = ["a", "b"]`, `ports = ["a", "b"]`, `ports = ["a", "c"]`), lostWrite},
		{
			"a write that only the computed mirror shows as lost",
			created(`manifest = {replicas = 3}`, `manifest = {replicas = 3}, object = {replicas = 3}`, `manifest = {replicas = 3}, object = {replicas = 1}`),
			lostWrite,
		},
		{"a false that may have switched something off", created(`public = false`, `public = false`, ``), `add: equivalent "zero" { paths = [public] }`},
		{
			"a changed action",
			walks{
				{plan(sized, `size = unknown`, `id = "1", size = unknown`)},
				{replacing("size", plan(sized, `size = 2`, `id = unknown, size = 2`)), plan("null", `size = 2`, `id = unknown, size = 2`)},
			},
			changedAction,
		},
		{
			"a configuration that changed",
			walks{{plan("null", `name = "a"`, `name = "a"`)}, {plan("null", `name = "A"`, `name = "A"`)}},
			changedConfig,
		},
		{
			"a write that the legacy SDK lost, and plans for ever",
			walks{
				{legacy(plan("null", `size = 2`, `id = unknown, size = 2`))},
				{legacy(plan("null", `size = 2`, `id = unknown, size = 2`)), legacy(apply("null", `size = 2`, `id = unknown, size = 2`, sized))},
				{read(sized, sized), legacy(plan(sized, `size = 2`, `id = "1", size = 2`))},
			},
			lostWrite,
		},
		{
			"a removal that the server did not make",
			walks{
				{plan(sized+`, name = "a"`, `size = 1`, sized)},
				{plan(sized+`, name = "a"`, `size = 1`, sized), apply(sized+`, name = "a"`, `size = 1`, sized, sized+`, name = "a"`)},
			},
			"that write may have been lost. If the value is somebody else's, add: ignore { paths = [name] }",
		},
		{
			"a removal that only the next Read shows as not made",
			walks{
				{plan(sized+`, tags = {a = "1"}`, `size = 1`, sized)},
				{plan(sized+`, tags = {a = "1"}`, `size = 1`, sized), apply(sized+`, tags = {a = "1"}`, `size = 1`, sized, sized)},
				{read(sized, sized+`, tags = {a = "1"}`), plan(sized+`, tags = {a = "1"}`, `size = 1`, sized)},
			},
			`add: ignore with paths = [tags] and keys = ["a"]`,
		},
		{
			"an update that the server did not make",
			walks{
				{plan(`id = "1", name = "a"`, `name = "b"`, `id = "1", name = "b"`)},
				{plan(`id = "1", name = "a"`, `name = "b"`, `id = "1", name = "b"`), apply(`id = "1", name = "a"`, `name = "b"`, `id = "1", name = "b"`, `id = "1", name = "a"`)},
			},
			lostWrite,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := test.trace.explain("")
			if got.OK || got.Rules != "" || len(got.Findings) != 1 || !strings.Contains(strings.Join(got.Findings[0].Advice, " "), test.want) {
				t.Fatalf("got %v", got)
			}
		})
	}
}

func TestOrdinaryPlansAreNoFailures(t *testing.T) {
	const sized, tagged = `id = "1", size = 1`, `id = "1", size = 1, tags = {a = "1"}`
	settled := created(`size = 1`, `id = unknown, size = 1`, sized)
	for name, w := range map[string]walks{
		"the user changes a value":      settled.then(calls{read(sized, sized), plan(sized, `size = 2`, `id = "1", size = 2`)}),
		"the user changes its case":     {{read(`name = "a"`, `name = "a"`), plan(`name = "a"`, `name = "A"`, `name = "A"`)}},
		"the user removes a key":        {{read(tagged, tagged), plan(tagged, `size = 1`, sized)}},
		"a configured value drifts":     settled.then(calls{read(sized, `id = "1", size = 5`), plan(`id = "1", size = 5`, `size = 1`, sized)}),
		"somebody sets a value by hand": settled.then(calls{read(sized, sized+`, name = "x"`), plan(sized+`, name = "x"`, `size = 1`, sized)}),
		"one plan has only an unknown":  {{read(sized, sized), plan(sized, `size = 1`, sized+`, etag = unknown`)}},
		"the user applies the removal of a stray key": {
			{read(sized, tagged), plan(tagged, `size = 1`, sized)},
			{plan(tagged, `size = 1`, sized), apply(tagged, `size = 1`, sized, sized)},
		},
		"a default tag leaves the provider's configuration": created(``, `id = unknown, tags_all = {a = "1"}`, `id = "1", tags_all = {a = "1"}`).then(
			calls{read(`id = "1", tags_all = {a = "1"}`, `id = "1", tags_all = {a = "1"}`), plan(`id = "1", tags_all = {a = "1"}`, ``, `id = "1", tags_all = {}`)},
		),
	} {
		if got := w.explain(""); len(got.Findings) > 0 || got.Rules != "" {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestPairing(t *testing.T) {
	stale, sound := plan("null", `name = unknown`, `name = unknown, etag = "guess"`), plan("null", `name = "n"`, `name = "n", etag = "n"`)
	applied := apply("null", `name = "n"`, `name = "n", etag = "n"`, `name = "n", etag = "n"`)
	for name, test := range map[string]struct {
		trace     walks
		findings  int
		ambiguous bool
	}{
		"the Apply settles which twin passed":       {walks{{stale, sound}, {sound, sound, applied}}, 1, false},
		"the twin that was applied is not blamed":   {walks{{stale, sound}, {sound, applied}}, 0, false},
		"with no Apply either twin may be the one":  {walks{{stale, sound}, {sound}}, 1, true},
		"a later plan takes the place of an older":  {walks{{stale}, {}, {sound}, {sound}}, 0, false},
		"an older plan is found if no later fits":   {walks{{stale}, {}, {plan("null", `name = "m"`, `name = "m"`)}, {sound}}, 1, false},
		"an apply with no plan in the trace passes": {walks{{}, {sound, applied}}, 0, false},
	} {
		got := test.trace.explain("")
		if len(got.Findings) != test.findings || strings.Contains(got.String(), ambiguousPairing) != test.ambiguous {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestKeysStayText(t *testing.T) {
	for _, key := range []string{`"]}`, "${file(\"x\")}", "%{if}", "a*b", "*", "line\nbreak", "\x1b[31m", `back\slash`, "", "a.b", "é\u202e", "$${"} {
		literal := quoted(key)
		for _, w := range []walks{
			created(`tags = {own = "1"}`, `tags = {own = "1"}`, fmt.Sprintf(`tags = {own = "1", %s = "2"}`, literal)),
			created(fmt.Sprintf(`tags = {%s = "a"}`, literal), fmt.Sprintf(`tags = {%s = "a"}`, literal), fmt.Sprintf(`tags = {%s = "A"}`, literal)),
		} {
			got := w.explain("")
			if len(got.Findings) != 1 || got.Findings[0].Status != Proven || strings.ContainsAny(got.Rules, "\x1b\u202e") {
				t.Fatalf("%q: %v", key, got)
			}
			verb := must(rules.Parse("", []byte(got.Rules))).Providers[0].Rules[0].Verbs[0]
			if verb.HasKeys() && (!verb.AcceptsKey(key) || verb.AcceptsKey("axb")) {
				t.Errorf("%q: the rule is for other keys: %s", key, got.Rules)
			}
		}
	}
}

// BenchmarkExplain has resources that all fail, and whose configurations differ only where the first plan had an unknown.
func BenchmarkExplain(b *testing.B) {
	for _, resources := range []int{2000, 20000} {
		w := make(walks, 2)
		for i := range resources {
			name := fmt.Sprintf(`name = "%d"`, i)
			w[0], w[1] = append(w[0], plan("null", `name = unknown`, `name = unknown, etag = "guess"`)), append(w[1], plan("null", name, name+`, etag = "e"`))
		}
		b.Run(fmt.Sprint(resources), func(b *testing.B) {
			for b.Loop() {
				if got := w.explain(""); len(got.Findings[0].Calls) != resources {
					b.Fatal(got)
				}
			}
		})
	}
}
