package explain

import (
	"fmt"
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
		"in an update it may be a removal":     {log: updating + result(`.tags: new element "b" has appeared`), says: "may have removed a value at tags"},
		"a read-only value":                    {log: updating + result(".etag"+changed), rule: `computed { paths = [etag] on = "change" }`},
		"a write that was lost":                {log: result(".name"+changed) + result(".etag"+changed), says: diagnose.LostWrite},
		"a write that a mirror lost":           {log: result(`.object.a: was cty.StringVal("canary"), but now null`), says: diagnose.LostWrite},
		"a mirror's value may be the server's": {log: result(".object.a" + changed), says: "If you configured manifest.a, the write may have been lost: see what the server holds. If you did not, add: computed with paths = [object.a]"},
		"a list that the server fills":         {log: creating + result(`.ports: was null, but now cty.SetVal([]cty.Value{cty.StringVal("canary")})`), says: "adds items to ports"},
		"a lost resource":                      {log: result("Root object was present, but now absent"), says: "terraform import 'shop_item.a' ID"},
		"the Framework's word for it":          {log: "Error: Missing Resource State After Create\n\n  with shop_item.a,\n", says: "add this to the rule for shop_item: read_again {}"},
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
		got, _ := FromLog(must(corelog.Read(strings.NewReader(test.log))), nil, lookup, Options{})
		text := oneLine(got.String())
		if got.OK != (test.rule != "") || got.OK != (got.Rules != "") || !strings.Contains(oneLine(got.Rules), test.rule) || !strings.Contains(text, test.says) ||
			strings.Contains(strings.ToLower(text), "canary") {
			t.Errorf("%s: %v", name, got)
		}
	}
}

// keysLog has one error for each of many resources, each about another key.
func keysLog(errors int, typeOf func(i int) string) corelog.Log {
	var log strings.Builder
	for i := range errors {
		fmt.Fprintf(&log, "%[1]s.r[%[2]d]: Creating...\nError: %[3]s\nWhen applying changes to %[1]s.r[%[2]d], provider %[4]q produced an unexpected new value: "+
			".tags: new element \"k%[5]d\" has appeared. This is a bug in the provider, which should be reported in the provider's own issue tracker.\n",
			typeOf(i), i, contract.InconsistentResult, shop.Provider, i/2)
	}
	return must(corelog.Read(strings.NewReader(log.String())))
}

func installedShop(string, string) Installed {
	return Installed{Address: shop.Provider, Version: "1.0.0", Resource: shop.Fields()}
}

func TestAKeyThatSeveralTypesGainIsOneRule(t *testing.T) {
	const want = `provider "acme/shop" {
  # Unproven: no replay has shown that this works.
  resource "shop_*" {
    reason = "tags[\"k0\"]: has appeared. Provider produced inconsistent result after apply, in version 1.0.0."

    ignore {
      paths = [tags]
      keys  = ["k0"]
      owner = "others"
    }
  }

  # Unproven: no replay has shown that this works.
  resource "shop_type2" {
    reason = "tags[\"k1\"]: has appeared. Provider produced inconsistent result after apply, in version 1.0.0."

    ignore {
      paths = [tags]
      keys  = ["k1"]
      owner = "others"
    }
  }
}
`
	if got, _ := FromLog(keysLog(3, func(i int) string { return fmt.Sprint("shop_type", i) }), nil, installedShop, Options{}); got.Rules != want {
		t.Errorf("got %s", got.Rules)
	}
}

// BenchmarkFromLog shows how the cost grows with ten times the errors.
func BenchmarkFromLog(b *testing.B) {
	for _, errors := range []int{1000, 10000} {
		log := keysLog(errors, func(int) string { return "shop_item" })
		b.Run(fmt.Sprint(errors), func(b *testing.B) {
			for b.Loop() {
				if got, _ := FromLog(log, nil, installedShop, Options{}); len(got.Findings) != errors/2 {
					b.Fatal(len(got.Findings))
				}
			}
		})
	}
}

func TestAUnitStaysTextInACommand(t *testing.T) {
	got, want := inUnit("it's $(here)", command("", "untaint", `a.b["c"]`)), `(cd -- 'it'\''s $(here)' && terraform untaint 'a.b["c"]')`
	if got != want {
		t.Errorf("got %s", got)
	}
}
