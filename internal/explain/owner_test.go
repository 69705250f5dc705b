package explain

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/lab/shop"
	"github.com/tfshim/tfshim/internal/wire"
)

func shopRule(verbs string) string {
	return "provider \"acme/shop\" {\n  resource \"shop_item\" {\n" + verbs + "\n  }\n}\n"
}

func TestADraftStatesTheOwnerThatFitsEveryResource(t *testing.T) {
	const own, gained = `tags = {a = "1"}`, `tags = {a = "1", b = "2"}`
	const plain, tagged = `id = "2", size = 1, tags = {a = "1"}`, `id = "2", size = 1, tags = {a = "1", b = "3"}`
	beside := func(other ...wire.Messages) walks {
		w := created(own, own, gained)
		w[0] = append(w[0], other...)
		return w
	}
	for _, test := range []struct {
		name  string
		trace walks
		want  string
	}{
		{"a rejected result has put the key into state", beside(), `keys = ["b"] owner = "others" }`},
		{"only a Read has shown the key", walks{{shop.Read(plain, tagged), shop.Plan(tagged, `size = 1, `+own, plain)}}, `keys = ["b"] }`},
		{
			"another resource configures the key",
			beside(shop.Read(tagged, tagged), shop.Plan(tagged, `size = 1, tags = {a = "1", b = "3"}`, tagged)), `keys = ["b"] owner = "shared" }`,
		},
		{
			"another resource is removing the key",
			beside(shop.Read(tagged, tagged), shop.Plan(tagged, `size = 1, `+own, plain)), `keys = ["b"] owner = "shared" }`,
		},
		{
			"another resource is removing another key",
			beside(shop.Read(plain, plain), shop.Plan(plain, `size = 1`, `id = "2", size = 1`)), `keys = ["b"] owner = "others" }`,
		},
		{
			"one item configures what the server adds to another",
			created(`manifest = {ports = [{name = "a", by = "x"}, {name = "b"}]}`, `manifest = {ports = [{name = "a", by = "x"}, {name = "b"}]}`,
				`manifest = {ports = [{name = "a", by = "x"}, {name = "b", by = "y"}]}`), `keys = ["by"] owner = "shared" }`,
		},
	} {
		got := test.trace.explain("")
		warned := strings.Contains(got.String(), sharedOwner)
		if !got.OK || !strings.Contains(oneLine(got.Rules), test.want) || warned != strings.Contains(test.want, "shared") {
			t.Errorf("%s: %v", test.name, got)
		}
	}
}

func TestAStopOverAnOwnerIsLeftToTheUser(t *testing.T) {
	const named = `id = "1", size = 1, name = "x"`
	for _, test := range []struct {
		verb, config, planned string
		want                  contract.Failure
	}{
		{`ignore { paths = [name] }`, `size = 1`, `id = "1", size = 1`, diagnose.OwnerUnknown},
		{"ignore {\npaths = [name]\nowner = \"others\"\n}", `size = 1, name = "x"`, named, diagnose.OwnerContradicted},
	} {
		got := walks{{shop.Read(named, named), shop.Plan(named, test.config, test.planned)}}.explain(shopRule(test.verb))
		if got.OK || got.Rules != "" || len(got.Findings) != 1 {
			t.Fatalf("%s: %v", test.want, got)
		}
		if f := got.Findings[0]; f.Error != string(test.want) || !slices.Equal(f.Advice, []string{diagnose.OwnerAdvice(test.want)}) || f.IsAboutProvider() || f.IsNews() {
			t.Errorf("%s: %v", test.want, got)
		}
	}
}

func TestASpellingThatStateHoldsTakesOneUpdate(t *testing.T) {
	const config, lower, upper = `name = "eu"`, `id = "1", name = "eu"`, `id = "1", name = "EU"`
	create := shop.Legacy(shop.Plan("null", config, config+`, id = unknown`))
	w := walks{
		{create},
		{create, shop.Legacy(shop.Apply("null", config, config+`, id = unknown`, upper))},
		{shop.Read(upper, upper), shop.Legacy(shop.Plan(upper, config, lower))},
	}
	got := w.explain("")
	endless := got.Findings[len(got.Findings)-1]
	if !got.OK || !strings.Contains(got.Rules, `equivalent "case"`) || endless.Status != Unproven || !slices.Contains(endless.Advice, oneUpdate) {
		t.Fatalf("got %v", got)
	}
	if again := w.explain(got.Rules); !again.OK || again.Rules != "" || len(again.Changes) != 1 || again.Changes[0].Verdict != realChange {
		t.Fatalf("with the draft in place: %v", again)
	}
}
