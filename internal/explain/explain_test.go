package explain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/lab/shop"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
)

type calls = []wire.Messages

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestDrafts(t *testing.T) {
	const sized, lower, upper = `id = "1", size = 1`, `id = "1", name = "eu"`, `id = "1", name = "EU"`
	const mirrored, changed = `manifest = {a = 1}, object = {a = 1, b = 1}`, `manifest = {a = 2}, object = {a = 2}`
	const pod = `manifest = {containers = [{name = "app", env = [{name = "MODE"}]}]}`
	const job = `manifest = {apiVersion = "v1", kind = "Job"}`
	replaced := shop.Replacing("public", shop.Plan(sized+`, public = false`, `size = 2`, `id = unknown, size = 2`))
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
			`ignore { paths = [tags_all] keys = ["b"] owner = "others" }`, Proven,
		},
		{
			"a dry run's value is unknown, and nothing around it",
			created(`manifest = {a = 1}`, `manifest = {a = 1}, object = {a = 1, uid = "x"}`, `manifest = {a = 1}, object = {a = 1, uid = "y"}`),
			`computed { paths = [object.uid] on = "change" }`, Proven,
		},
		{
			"a value that is planned with no right to be",
			walks{{shop.Plan("null", `size = 1`, `size = 1, name = "default"`)}},
			`computed { paths = [name] on = "change" } ignore { paths = [name] }`, Proven,
		},
		{
			"a repair at the re-plan brings the result's failure to light",
			walks{
				{shop.Plan("null", `name = unknown`, `name = unknown, etag = "a"`)},
				{shop.Plan("null", `name = "n"`, `name = "n", etag = "a"`), shop.Apply("null", `name = "n"`, `name = "n", etag = "a"`, `name = "N", etag = "b"`)},
			},
			`computed { paths = [etag] on = "change" } equivalent "case" { paths = [name] }`, Proven,
		},
		{
			"a value that an update left stale is unknown for just that update's inputs",
			walks{
				{shop.Plan(sized+`, etag = "a"`, `size = 2`, `id = "1", size = 2, etag = "a"`)},
				{
					shop.Plan(sized+`, etag = "a"`, `size = 2`, `id = "1", size = 2, etag = "a"`),
					shop.Apply(sized+`, etag = "a"`, `size = 2`, `id = "1", size = 2, etag = "a"`, `id = "1", size = 2, etag = "b"`),
				},
			},
			`computed { paths = [etag] inputs = [size] }`, Proven,
		},
		{
			"an address in another case is an address",
			created(`name = "2001:DB8::1"`, `name = "2001:DB8::1"`, `name = "2001:db8::1"`),
			`equivalent "address" { paths = [name] }`, Proven,
		},
		{
			"a set of strings in another case",
			created(`ports = ["http", "ssh"]`, `ports = ["http", "ssh"]`, `ports = ["HTTP", "SSH"]`),
			`equivalent "case" { paths = [ports] }`, Proven,
		},
		{
			"a last newline that the server drops is no licence for other space",
			created(`name = "a\n b\n"`, `name = "a\n b\n"`, `name = "a\n b"`),
			`equivalent "trim" { paths = [name] }`, Proven,
		},
		{
			"space inside a text",
			created(`name = "a  b"`, `name = "a  b"`, `name = "a b"`),
			`equivalent "whitespace" { paths = [name] }`, Proven,
		},
		{
			"an item that the server adds is named",
			created(`ports = ["http"]`, `ports = ["http"]`, `ports = ["http", "probe"]`),
			`ignore { paths = [ports] where = item == "probe" owner = "others" }`, Proven,
		},
		{
			"a spelling that comes back with the Read after an apply",
			walks{
				{shop.Read(lower, upper), shop.Plan(upper, `name = "eu"`, lower)},
				{shop.Plan(upper, `name = "eu"`, lower), shop.Apply(upper, `name = "eu"`, lower, lower)},
				{shop.Read(lower, upper), shop.Plan(upper, `name = "eu"`, lower)},
			},
			`equivalent "case" { paths = [name] }`, Unproven,
		},
		{
			"the layout of a document needs one sighting",
			walks{{shop.Read(`name = "[1]"`, `name = "[ 1 ]"`), shop.Plan(`name = "[ 1 ]"`, `name = "[1]"`, `name = "[1]"`)}},
			`equivalent "json" { paths = [name] }`, Unproven,
		},
		{
			"items that a webhook adds, beside and inside the user's",
			created(pod, pod, `manifest = {containers = [{name = "proxy"}, {name = "app", env = [{name = "AGENT"}, {name = "MODE"}]}]}`),
			`ignore { paths = [manifest.containers] where = item.name == "proxy" owner = "others" } ignore { paths = [manifest.containers.env] where = item.name == "AGENT" owner = "others" }`, Proven,
		},
		{
			"a zero that forces a replacement, beside a real change",
			walks{{replaced}},
			`equivalent "zero" { paths = [public] }`, Unproven,
		},
		{
			"a number that the server gives its unit",
			created(`name = "60"`, `name = "60"`, `name = "60s"`),
			`equivalent "duration" { paths = [name] unit = "s" }`, Proven,
		},
		{
			"an instant in another zone",
			created(`name = "2030-01-01T01:00:00+01:00"`, `name = "2030-01-01T01:00:00+01:00"`, `name = "2030-01-01T00:00:00Z"`),
			`equivalent "timestamp" { paths = [name] }`, Proven,
		},
		{
			"a key and a spelling inside a document",
			created(`name = "a: [x, z]"`, `name = "a: [x, z]"`, `name = "{a: [z, x], b: 1}"`),
			`document "yaml" { paths = [name] } equivalent "order" { paths = [name.a] } ignore { paths = [name] keys = ["b"] owner = "others" }`, Proven,
		},
		{
			"a default that state held before the trace, where the legacy SDK stores whatever the server says",
			walks{
				{shop.Legacy(shop.Plan(sized+`, name = "d"`, `size = 1`, sized))},
				{shop.Legacy(shop.Plan(sized+`, name = "d"`, `size = 1`, sized)), shop.Legacy(shop.Apply(sized+`, name = "d"`, `size = 1`, sized, sized+`, name = "d"`))},
				{shop.Legacy(shop.Plan(sized+`, name = "d"`, `size = 1`, sized))},
			},
			`ignore { paths = [name] owner = "others" }`, Unproven,
		},
		{
			"a value that repeats a configured one is never sent back",
			created(`tags = {key = "at"}`, `tags = {key = "at"}`, `tags = {key = "at"}, name = "at"`),
			`ignore { paths = [name] owner = "others" resend = "never" }`, Proven,
		},
		{
			"a key inside the items of a document comes with the items' key",
			created(`name = "[{Do: a, Name: x}]"`, `name = "[{Do: a, Name: x}]"`, `name = "[{Do: a, Name: x, Rank: 1}]"`),
			`document "yaml" { paths = [name] } ignore { paths = [name] keys = ["Rank"] owner = "others" } items { paths = [name] key = [Name] }`, Proven,
		},
		{
			"an item with no name goes by all that it holds",
			created(`manifest = {rules = [{port = 22, from = ["a"]}]}`, `manifest = {rules = [{port = 22, from = ["a"]}]}`,
				`manifest = {rules = [{port = 22, from = ["a"]}, {port = 80, from = ["b", "c"]}]}`),
			`ignore { paths = [manifest.rules] where = join(",", item.from) == "b,c" && item.port == 80 owner = "others" }`, Proven,
		},
		{
			"a key in the state of a mirror is foreign if the mirrored attribute lacks it",
			walks{{shop.Plan(mirrored, `manifest = {a = 2}`, changed)}, {
				shop.Plan(mirrored, `manifest = {a = 2}`, changed), shop.Apply(mirrored, `manifest = {a = 2}`, changed, `manifest = {a = 2}, object = {a = 2, b = 1}`),
			}},
			`ignore { paths = [object] keys = ["b"] from = manifest }`, Unproven,
		},
		{
			"a type with many kinds of object is narrowed to one",
			created(job, job+`, object = {apiVersion = "v1", kind = "Job", uid = "x"}`, job+`, object = {apiVersion = "v1", kind = "Job", uid = "y"}`),
			`when = manifest.kind == "Job" computed { paths = [object.uid] on = "change" }`, Proven,
		},
		{
			"a default that is back after the apply that removed it",
			settled.then(
				calls{shop.Read(sized, sized+`, name = "d"`), shop.Plan(sized+`, name = "d"`, `size = 1`, sized)},
				calls{shop.Plan(sized+`, name = "d"`, `size = 1`, sized), shop.Apply(sized+`, name = "d"`, `size = 1`, sized, sized)},
				calls{shop.Read(sized, sized+`, name = "d"`), shop.Plan(sized+`, name = "d"`, `size = 1`, sized)},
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
		{"a lost resource", created(`size = 1`, `size = 1`, "null"), diagnose.LostResource},
		{"a value that was not written", created(`size = 2`, `size = 2`, `size = 1`), diagnose.LostWrite},
		{"even beside one that could be repaired", created(`size = 2, name = "a"`, `size = 2, name = "a"`, `size = 1, name = "A"`), diagnose.LostWrite},
		{"a value in a document that was not written", created(`name = "{a: 1}"`, `name = "{a: 1}"`, `name = "{a: 2, b: 1}"`), diagnose.LostWrite},
		{"a spelling that no kind knows", created(`name = "a/"`, `name = "a/"`, `name = "a"`), `add: equivalent "custom" with paths = [name]`},
		{"a key that was not written", created(`tags = {a = "1", b = "2"}`, `tags = {a = "1", b = "2"}`, `tags = {a = "1"}`), diagnose.LostWrite},
		{"an item that was not written", created(`ports = ["a", "b"]`, `ports = ["a", "b"]`, `ports = ["a", "c"]`), diagnose.LostWrite},
		{
			"a write that only the computed mirror shows as lost",
			created(`manifest = {replicas = 3}`, `manifest = {replicas = 3}, object = {replicas = 3}`, `manifest = {replicas = 3}, object = {replicas = 1}`),
			diagnose.LostWrite,
		},
		{"a false that may have switched something off", created(`public = false`, `public = false`, ``), `add: equivalent "zero" { paths = [public] }`},
		{
			"a changed action",
			walks{
				{shop.Plan(sized, `size = unknown`, `id = "1", size = unknown`)},
				{shop.Replacing("size", shop.Plan(sized, `size = 2`, `id = unknown, size = 2`)), shop.Plan("null", `size = 2`, `id = unknown, size = 2`)},
			},
			diagnose.ChangedAction + " To have the first plan show the replacement, add: replace { if_unknown = [size] }",
		},
		{
			"a configuration that changed",
			walks{{shop.Plan("null", `name = "a"`, `name = "a"`)}, {shop.Plan("null", `name = "A"`, `name = "A"`)}},
			diagnose.ChangedConfig,
		},
		{
			"a write that the legacy SDK lost, and plans for ever",
			walks{
				{shop.Legacy(shop.Plan("null", `size = 2`, `id = unknown, size = 2`))},
				{shop.Legacy(shop.Plan("null", `size = 2`, `id = unknown, size = 2`)), shop.Legacy(shop.Apply("null", `size = 2`, `id = unknown, size = 2`, sized))},
				{shop.Read(sized, sized), shop.Legacy(shop.Plan(sized, `size = 2`, `id = "1", size = 2`))},
			},
			diagnose.LostWrite,
		},
		{
			"a removal that the server did not make",
			walks{
				{shop.Plan(sized+`, name = "a"`, `size = 1`, sized)},
				{shop.Plan(sized+`, name = "a"`, `size = 1`, sized), shop.Apply(sized+`, name = "a"`, `size = 1`, sized, sized+`, name = "a"`)},
			},
			"that write may have been lost. If the value is somebody else's, add: ignore with paths = [name] and owner = \"others\"",
		},
		{
			"a removal that only the next Read shows as not made",
			walks{
				{shop.Plan(sized+`, tags = {a = "1"}`, `size = 1`, sized)},
				{shop.Plan(sized+`, tags = {a = "1"}`, `size = 1`, sized), shop.Apply(sized+`, tags = {a = "1"}`, `size = 1`, sized, sized)},
				{shop.Read(sized, sized+`, tags = {a = "1"}`), shop.Plan(sized+`, tags = {a = "1"}`, `size = 1`, sized)},
			},
			`add: ignore with paths = [tags] and keys = ["a"]`,
		},
		{
			"an update that the server did not make",
			walks{
				{shop.Plan(`id = "1", name = "a"`, `name = "b"`, `id = "1", name = "b"`)},
				{shop.Plan(`id = "1", name = "a"`, `name = "b"`, `id = "1", name = "b"`), shop.Apply(`id = "1", name = "a"`, `name = "b"`, `id = "1", name = "b"`, `id = "1", name = "a"`)},
			},
			diagnose.LostWrite + " The result has the value from before the update.",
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
		"the user changes a value":           settled.then(calls{shop.Read(sized, sized), shop.Plan(sized, `size = 2`, `id = "1", size = 2`)}),
		"the user changes its case":          {{shop.Read(`name = "a"`, `name = "a"`), shop.Plan(`name = "a"`, `name = "A"`, `name = "A"`)}},
		"somebody respells a value once":     {{shop.Read(`name = "1.10"`, `name = "1.1"`), shop.Plan(`name = "1.1"`, `name = "1.10"`, `name = "1.10"`)}},
		"somebody switches a flag off":       {{shop.Read(sized, sized+`, public = false`), shop.Plan(sized+`, public = false`, `size = 1`, sized)}},
		"the user edits a document's layout": {{shop.Read(`name = "a: 1.1"`, `name = "a: 1.1"`), shop.Plan(`name = "a: 1.1"`, `name = "a: 1.10"`, `name = "a: 1.10"`)}},
		"the user adds an empty map":         {{shop.Read(sized, sized), shop.Plan(sized, `size = 1, tags = {}`, sized+`, tags = {}`)}},
		"the user removes a false":           {{shop.Plan(sized+`, public = false`, `size = 1`, sized)}},
		"the user removes a key":             {{shop.Read(tagged, tagged), shop.Plan(tagged, `size = 1`, sized)}},
		"a configured value drifts":          settled.then(calls{shop.Read(sized, `id = "1", size = 5`), shop.Plan(`id = "1", size = 5`, `size = 1`, sized)}),
		"somebody sets a value by hand":      settled.then(calls{shop.Read(sized, sized+`, name = "x"`), shop.Plan(sized+`, name = "x"`, `size = 1`, sized)}),
		"one plan has only an unknown":       {{shop.Read(sized, sized), shop.Plan(sized, `size = 1`, sized+`, etag = unknown`)}},
		"the user applies the removal of a stray key": {
			{shop.Read(sized, tagged), shop.Plan(tagged, `size = 1`, sized)},
			{shop.Plan(tagged, `size = 1`, sized), shop.Apply(tagged, `size = 1`, sized, sized)},
		},
		"a default tag leaves the provider's configuration": created(``, `id = unknown, tags_all = {a = "1"}`, `id = "1", tags_all = {a = "1"}`).then(
			calls{shop.Read(`id = "1", tags_all = {a = "1"}`, `id = "1", tags_all = {a = "1"}`), shop.Plan(`id = "1", tags_all = {a = "1"}`, ``, `id = "1", tags_all = {}`)},
		),
	} {
		if got := w.explain(""); len(got.Findings) > 0 || got.Rules != "" || len(got.Changes)+len(got.Notes) != 1 {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestAKeyIsDraftedWhereTheItemsLeaveNoChoice(t *testing.T) {
	const (
		ignoring = `provider "acme/shop" {
  resource "shop_item" {
    ignore { paths = [manifest.routes.weight] }
  }
}`
		prior = `id = "1", manifest = {routes = [{host = "a", port = 1, weight = 1}, {host = "b", port = 2, weight = 2}]}`
	)
	for config, want := range map[string]string{
		`manifest = {routes = [{host = "b", port = 3}, {host = "a", port = 4}]}`: "items { paths = [manifest.routes] key = [host] }",
		`manifest = {routes = [{host = "b", port = 1}, {host = "a", port = 2}]}`: "which of host, port identifies an item",
	} {
		got := walks{{shop.Plan(prior, config, config+`, id = "1"`)}}.explain(ignoring)
		if !strings.Contains(oneLine(got.String()), want) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestAdviceToApplySaysWhatThatDoes(t *testing.T) {
	const sized, named = `id = "1", size = 1`, `id = "1", size = 1, name = "x"`
	for want, plan := range map[string]wire.Messages{
		"An apply removes from the server what it has extra at name": shop.Plan(named, `size = 1`, sized),
		"destroys the resource and makes a new one, so do not apply": shop.Replacing("name", shop.Plan(named, `size = 1`, sized)),
	} {
		if got := (walks{{shop.Read(sized, named), plan}}).explain(""); len(got.Notes) != 1 || !strings.Contains(got.Notes[0], want) {
			t.Errorf("got %v, want %q", got, want)
		}
	}
}

func TestADraftThatLeavesTheNextPlanUnsettledIsNotProven(t *testing.T) {
	const config, result = `name = "a"`, `id = "1", name = "A"`
	got := created(config, config+`, id = unknown`, result).then(
		calls{shop.Read(result, `id = "1", name = "a", size = 5`), shop.Plan(`id = "1", name = "a", size = 5`, config, `id = "1", name = "a"`)},
	).explain("")
	if len(got.Findings) != 1 || got.Findings[0].Status != Unproven {
		t.Fatalf("got %v", got)
	}
}

func TestPairing(t *testing.T) {
	stale, sound := shop.Plan("null", `name = unknown`, `name = unknown, etag = "guess"`), shop.Plan("null", `name = "n"`, `name = "n", etag = "n"`)
	applied := shop.Apply("null", `name = "n"`, `name = "n", etag = "n"`, `name = "n", etag = "n"`)
	for name, test := range map[string]struct {
		trace     walks
		findings  int
		ambiguous bool
	}{
		"the Apply settles which twin passed":       {walks{{stale, sound}, {sound, sound, applied}}, 1, false},
		"the twin that was applied is not blamed":   {walks{{stale, sound}, {sound, applied}}, 0, false},
		"with no Apply either twin may be the one":  {walks{{stale, sound}, {sound}}, 1, true},
		"a later plan takes the place of an older":  {walks{{stale}, {}, {sound}, {sound}}, 0, false},
		"an older plan is found if no later fits":   {walks{{stale}, {}, {shop.Plan("null", `name = "m"`, `name = "m"`)}, {sound}}, 1, false},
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
		literal := rules.Quote(key)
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
			w[0], w[1] = append(w[0], shop.Plan("null", `name = unknown`, `name = unknown, etag = "guess"`)), append(w[1], shop.Plan("null", name, name+`, etag = "e"`))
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
