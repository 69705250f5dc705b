package explain

import (
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/corelog"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/lab/shop"
)

func TestWhatALogIsEnoughFor(t *testing.T) {
	const (
		closing  = ". This is a bug in the provider, which should be reported in the provider's own issue tracker.\n"
		provider = `provider "` + shop.Provider + `"`
		creating = "shop_item.a: Creating...\n"
		updating = "shop_item.a: Modifying...\n"
	)
	result := func(fault string) string {
		return "Error: " + string(contract.InconsistentResult) + "\nWhen applying changes to shop_item.a, " + provider + " produced an unexpected new value: " + fault + closing
	}
	replan := func(fault string) string {
		return "Error: " + string(contract.InconsistentPlan) + "\nWhen expanding the plan for shop_item.a to include new values, " + provider + " " + fault + closing
	}
	const invalid, changed = "produced an invalid new value for ", `: was cty.StringVal("canary"), but now cty.StringVal("other-canary")`
	for name, test := range map[string]struct {
		log, rule, says string
		noSchema        bool
	}{
		"a key that appears in a create":       {log: creating + result(`.tags: new element "b" has appeared`), rule: `keys = ["b"]`, says: "terraform untaint 'shop_item.a'"},
		"in an update it may be a removal":     {log: updating + result(`.tags: new element "b" has appeared`), says: "may have had a value at tags"},
		"a read-only value":                    {log: updating + result(".etag"+changed), rule: `computed { paths = [etag] on = "change" }`},
		"a write that was lost":                {log: result(".name"+changed) + result(".etag"+changed), says: diagnose.LostWrite},
		"a write that a mirror lost":           {log: result(`.object.a: was cty.StringVal("canary"), but now null`), says: diagnose.LostWrite},
		"a mirror's value may be the server's": {log: result(".object.a" + changed), says: "If you configured manifest.a, the write may have been lost: see what the server holds. If you did not, add: computed with paths = [object.a]"},
		"a list that the server fills":         {log: creating + result(`.ports: was null, but now cty.SetVal([]cty.Value{cty.StringVal("canary")})`), says: "adds items to ports"},
		"a lost resource":                      {log: result("Root object was present, but now absent"), says: "terraform import 'shop_item.a' ID"},
		"a changed action":                     {log: replan("changed the planned action from Update to DeleteThenCreate"), says: diagnose.ChangedAction},
		"an argument that changed":             {log: replan(invalid + ".name" + changed), says: changedInput},
		"a plan made under other rules":        {log: replan(invalid + ".etag: was known, but now unknown"), says: "Make the plan again"},
		"a dynamic object of another type":     {log: replan(invalid + ".object: wrong final value type: incorrect object attributes"), rule: "computed { paths = [object] }"},
		"a re-plan with no schema at hand":     {log: replan(invalid + ".etag" + changed), says: needsSchema, noSchema: true},
		"a spelling needs no schema":           {log: result(`.name: was cty.StringVal("canary"), but now cty.StringVal("CANARY")`), rule: `equivalent "case"`, noSchema: true},
		"a sensitive value":                    {log: result(".name: inconsistent values for sensitive attribute"), says: hiddenPath},
		"an error that is cut short":           {log: result(".etag" + changed)[:190], says: "cut short"},
		"a crash":                              {log: "!!!!! TERRAFORM CRASH !!!!!\n", says: "typed_nulls"},
		"an error of the provider's own":       {log: "Error: canary\n\n  with shop_item.a,\n", says: diagnose.OwnError},
	} {
		lookup := func(string, string) Installed {
			if test.noSchema {
				return Installed{Address: shop.Provider}
			}
			return Installed{Address: shop.Provider, Resource: shop.Fields()}
		}
		got, _ := FromLog(must(corelog.Read(strings.NewReader(test.log))), nil, lookup, true)
		text := oneLine(got.String())
		if got.OK != (test.rule != "") || got.OK != (got.Rules != "") || !strings.Contains(oneLine(got.Rules), test.rule) || !strings.Contains(text, test.says) ||
			strings.Contains(strings.ToLower(text), "canary") {
			t.Errorf("%s: %v", name, got)
		}
	}
}
