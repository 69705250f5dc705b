package explain

import (
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/lab/shop"
)

// Where only the user can tell that a rule is safe, it is offered and not drafted.
func TestRulesThatAreLeftToTheUser(t *testing.T) {
	const sized, opened = `id = "1", size = 1`, `id = "1", size = 1, ports = ["probe"]`
	const computed = "provider \"acme/shop\" {\nresource \"shop_item\" {\ncomputed {\npaths = [etag]\non = \"change\"\n}\n}\n}\n"
	const document = `document "json" { paths = [name] }`
	madeUp := created(`size = 1`, `id = unknown, size = 1, etag = "a"`, sized+`, etag = "a"`).then(
		calls{shop.Read(sized+`, etag = "a"`, sized+`, etag = "a"`), shop.Plan(sized+`, etag = "a"`, `size = 1`, sized+`, etag = "b"`)},
	)
	removedByUser := created(`size = 1, ports = ["probe"]`, opened, opened).then(calls{shop.Read(opened, opened), shop.Plan(opened, `size = 1`, sized)})
	rewritten := created(`name = "canary"`, `name = "canary"`, `name = "other-canary"`)
	for name, test := range map[string]struct {
		trace              walks
		rules, says, lacks string
		sensitive          bool
	}{
		"a value that every plan makes up":  {trace: madeUp, rules: computed, says: "stable with paths = [etag] and even_if_known = true", lacks: diagnose.NoVerb},
		"items that another resource wrote": {trace: walks{{shop.Read(sized, opened), shop.Plan(opened, `size = 1`, sized)}}, says: diagnose.OfferTheirs},
		"items that the user removes":       {trace: removedByUser, says: realChange, lacks: "--theirs"},
		"a sensitive text that changes":     {trace: rewritten, sensitive: true, says: document},
		"a text that is plainly another":    {trace: rewritten, says: diagnose.LostWrite, lacks: document},
	} {
		fields := shop.Fields()
		fields["name"].Sensitive = test.sensitive
		got := test.trace.explainWith(fields, test.rules, Options{})
		text := oneLine(got.String())
		if got.Rules != "" || !strings.Contains(text, test.says) || test.lacks != "" && strings.Contains(text, test.lacks) || strings.Contains(text, "canary") {
			t.Errorf("%s: %v", name, got)
		}
	}
}
