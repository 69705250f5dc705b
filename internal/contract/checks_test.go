package contract_test

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
)

func TestCheckPlan(t *testing.T) {
	for _, c := range []struct{ name, prior, config, planned, want string }{
		{"a plan may fill in what is computed", `null`, `{name="secret"}`, `{name="secret", id=unknown, size=1}`, ""},
		{"a plan may keep the prior spelling", `{name="SECRET"}`, `{name="secret"}`, `{name="SECRET"}`, ""},
		{"a plan may refine a configured unknown", `null`, `{name=unknown}`, `{name="secret-${unknown_string}"}`, ""},
		{"a plan may not guess a configured unknown", `null`, `{name=unknown}`, `{name="secret"}`, ".name: differs from config"},
		{"a plan may not keep what the user removed", `{name="secret"}`, `{}`, `{name="secret"}`, ".name: planned where not computed"},
		{"a configured value is no longer computed", `null`, `{size=1}`, `{size=unknown}`, ".size: differs from config"},
		{"an attribute is judged whole", `null`, `{tags={a="secret"}}`, `{tags={a="secret", b="secret"}}`, ".tags: differs from config"},
		{"every fault is found", `null`, `{name="secret"}`, `{token="secret"}`, ".name: differs from config; .token: planned where not computed"},
		{"a write-only value is planned null", `null`, `{password="secret"}`, `{}`, ""},
		{"a write-only value may not come back", `null`, `{password="secret"}`, `{password="secret"}`, ".password: write-only returned"},
		{"a configured resource must be planned", `null`, `{}`, `null`, ": object absent"},
		{"a delete plans nothing", `{}`, `null`, `null`, ""},
		{"a block may not be added", `null`, `{list=[]}`, `{list=[{}], single={}}`, ".list: block count changed; .single: object present"},
		{"blocks may not be null", `null`, `{set=[]}`, `{}`, ".set: block null"},
		{"blocks may not be unknown", `null`, `{list=[{}], map={}, set=[]}`, `{list=[unknown], map=unknown, set=[unknown]}`,
			".list[0]: block unknown; .map: block unknown; .set: block unknown"},
		{"an unknown dynamic block must stay so", `null`, `{list=unknown, set=unknown}`, `{list=[], set=unknown}`, ".list: differs from config"},
		{"a set of blocks is trusted", `null`, `{set=[]}`, `{set=[{name="secret"}]}`, ""},
		{"blocks are paired with the prior by index", `{list=[{name="SECRET"}]}`, `{list=[{name="secret"}, {name="secret"}]}`,
			`{list=[{name="SECRET"}, {name="SECRET"}]}`, ".list[1].name: differs from config"},
		{"a map of blocks keeps its keys", `null`, `{map={a={}}}`, `{map={b={}}}`, `.map["a"]: element vanished; .map["b"]: element appeared`},
		{"a nested attribute is judged by its parts", `null`, `{nested_map={a={}}}`, `{nested_map={a={id="secret", name="secret"}}}`,
			`.nested_map["a"].name: planned where not computed`},
		{"a configured nested attribute may not be unknown", `null`, `{nested_single={}}`, `{nested_single=unknown}`, ".nested_single: differs from config"},
		{"a nested set keeps its size", `null`, `{nested_set=[]}`, `{nested_set=[{}]}`, ".nested_set: differs from config"},
		{"unknowns leave a nested set's size open", `null`, `{nested_set=[{}]}`, `{nested_set=[{id=unknown}, {id=unknown}]}`, ""},
		{"a null item is a fault and no crash", `null`, `{nested_list=[{}]}`, `{nested_list=[null]}`, ".nested_list[0]: object absent"},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantViolations(t, contract.CheckPlan(resource(), value(t, c.prior), value(t, c.config), value(t, c.planned)), c.want)
		})
	}
}

func TestCheckCompatible(t *testing.T) {
	for _, c := range []struct{ name, earlier, later, want string }{
		{"unknowns may become anything", `{id=unknown, tags=unknown, args=[unknown]}`, `{id="secret", args=["secret"]}`, ""},
		{"a known value may not change", `{name="secret", size=1}`, `{name="secret2"}`, ".name: value changed; .size: value changed"},
		{"a sensitive value has a path too", `{token="secret"}`, `{token="secret2"}`, ".token: value changed"},
		{"null is not empty", `{}`, `{tags={}}`, ".tags: value changed"},
		{"a known value may not become unknown", `{id="secret"}`, `{id=unknown}`, ".id: became unknown"},
		{"a prefix is a promise", `{id="secret-${unknown_string}"}`, `{id="secret2"}`, ".id: outside refinement"},
		{"a kept prefix passes", `{id="secret-${unknown_string}"}`, `{id="secret-2"}`, ""},
		{"keys may not come or go", `{tags={a="secret"}}`, `{tags={b="secret"}}`, `.tags["a"]: element vanished; .tags["b"]: element appeared`},
		{"a list may not grow", `{args=[]}`, `{args=["secret"]}`, ".args[0]: element appeared"},
		{"a dynamic object may not gain an attribute", `{object={a=unknown}}`, `{object={a="secret", b="secret"}}`, ".object: type changed"},
		{"an untyped null promises nothing", `{object={a=null}}`, `{object={a="secret"}}`, ""},
		{"unknowns in a set may merge", `{zones=["secret", unknown]}`, `{zones=["secret"]}`, ""},
		{"a set may not grow", `{zones=[unknown]}`, `{zones=["secret", "secret2"]}`, ".zones: set mismatch"},
		{"a fault in a set ends at the set", `{set=[{name="secret", id=unknown}]}`, `{set=[{name="secret2", id="secret"}]}`, ".set: set mismatch"},
		{"each new item needs a partner", `{set=[{name="secret", id=unknown}, {name="secret", id=unknown}]}`,
			`{set=[{name="secret"}, {name="secret2"}]}`, ".set: set mismatch"},
		{"a block may not appear", `{list=[]}`, `{list=[{}], single={}}`, ".list: block count changed; .single: object present"},
		{"an unknown block may be none", `{single=unknown, list=unknown}`, `{list=[]}`, ""},
		{"null blocks are not compared", `{list=[{}]}`, `{set=[{}]}`, ""},
		{"a map of blocks may swap a key", `{map={a={}}}`, `{map={b={}}}`, ""},
		{"a block is checked inside", `{group={name="secret"}, map={a={}}}`, `{group={}, map={a={id="secret"}}}`,
			`.group.name: value changed; .map["a"].id: value changed`},
		{"the resource may not vanish", `{}`, `null`, ": object absent"},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantViolations(t, contract.CheckCompatible(resource(), value(t, c.earlier), value(t, c.later)), c.want)
		})
	}
}

func TestCheckResult(t *testing.T) {
	wantViolations(t, contract.CheckResult(value(t, `{id="secret", zones=["secret"]}`)), "")
	wantViolations(t, contract.CheckResult(value(t, `{id=unknown, object={a=[unknown]}, set=[{id=unknown}, {name=unknown}]}`)),
		".id: unknown left; .object.a[0]: unknown left; .set: unknown left")
}

func TestProposed(t *testing.T) {
	for _, c := range []struct{ name, prior, config, want string }{
		{"a create proposes the configuration", `null`, `{name=unknown, list=[{}]}`, `{name=unknown, list=[{}]}`},
		{"a delete proposes null", `{}`, `null`, `null`},
		{"only computed values carry over", `{id="i", name="a", size=1}`, `{size=2}`, `{id="i", size=2}`},
		{"lists pair by index and maps by key", `{list=[{id="i"}], map={a={id="j"}}}`, `{list=[{}, {}], map={a={}, b={}}}`,
			`{list=[{id="i"}, {}], map={a={id="j"}, b={}}}`},
		{"sets pair by what is configured", `{set=[{name="a", id="2"}, {name="b", id="1"}]}`, `{set=[{name="b"}, {name="c"}]}`,
			`{set=[{name="b", id="1"}, {name="c"}]}`},
		{"a nested attribute that the user set goes when removed", `{nested_single={name="a"}, nested_list=[{id="i"}]}`, `{}`,
			`{nested_list=[{id="i"}]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantValue(t, contract.Proposed(resource(), value(t, c.prior), value(t, c.config)), c.want)
		})
	}
}

func TestPriorEmptiesNullBlocks(t *testing.T) {
	wantValue(t, contract.Prior(resource(), value(t, `{list=[{id="i"}]}`)), `{list=[{id="i"}], set=[], group={}}`)
}

func TestPlanAction(t *testing.T) {
	name, tag := cty.GetAttrPath("name"), cty.GetAttrPath("tags").GetAttr("a")
	for _, c := range []struct {
		name, prior, planned string
		replace              cty.Path
		want                 contract.Action
	}{
		{"no prior state is a create", `null`, `{name="a"}`, name, contract.Create},
		{"no planned state is a delete", `{}`, `null`, name, contract.Delete},
		{"no change is a no-op", `{name="a"}`, `{name="a"}`, name, contract.NoOp},
		{"a path that did not change forces nothing", `{name="a"}`, `{name="a", id=unknown}`, name, contract.Update},
		{"an unknown counts as changed", `{name="a"}`, `{name=unknown}`, name, contract.Replace},
		{"a new key counts as changed", `{}`, `{tags={a="b"}}`, tag, contract.Replace},
		{"a write-only path always forces", `{}`, `{}`, cty.GetAttrPath("password"), contract.Replace},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := contract.PlanAction(resource(), value(t, c.prior), value(t, c.planned), []cty.Path{c.replace}); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestVerdicts(t *testing.T) {
	s, prior := resource(), value(t, `{id="i"}`)
	reply := func(text string, replace ...cty.Path) contract.Reply {
		return contract.Reply{State: value(t, text), RequiresReplace: replace}
	}
	legacy := func(text string, replace ...cty.Path) contract.Reply {
		return contract.Reply{State: value(t, text), RequiresReplace: replace, Legacy: true}
	}
	config := value(t, `{}`)
	for _, c := range []struct {
		name    string
		got     contract.Verdict
		failure contract.Failure
		want    string
	}{
		{"the legacy flag waives an invalid plan", contract.JudgePlan(s, prior, config, legacy(`{name="secret"}`)), "", ""},
		{"it does not waive a path to nowhere", contract.JudgePlan(s, prior, config, legacy(`{}`, cty.GetAttrPath("args").IndexInt(0))),
			contract.InvalidPlan, ".args[0]: bad replace path"},
		{"it does not waive a changed re-plan", contract.JudgeReplan(s, prior, config, legacy(`{id="a"}`), legacy(`{id="b"}`)),
			contract.InconsistentPlan, ".id: value changed"},
		{"it waives a changed result", contract.JudgeApply(s, prior, legacy(`{}`)), "", ""},
		{"it does not waive a lost resource", contract.JudgeApply(s, prior, legacy(`null`)), contract.InvalidResult, ": object absent"},
		{"a re-plan must be a valid plan first", contract.JudgeReplan(s, prior, config, reply(`{}`), reply(`{name="secret"}`)),
			contract.InvalidPlan, ".name: planned where not computed"},
		{"an update may become a no-op", contract.JudgeReplan(s, prior, config, reply(`{id=unknown}`), reply(`{id="i"}`)), "", ""},
		{"an update may not become a replacement", contract.JudgeReplan(s, prior, config, reply(`{}`), reply(`{}`, cty.GetAttrPath("id"))),
			contract.InconsistentPlan, ": action changed"},
		{"an unknown result hides other faults", contract.JudgeApply(s, prior, reply(`{name=unknown}`)), contract.InvalidResult, ".name: unknown left"},
		{"a delete must leave nothing", contract.JudgeApply(s, value(t, `null`), reply(`{}`)), contract.InvalidResult, ": object present"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.got.Failure != c.failure {
				t.Errorf("got %q, want %q", c.got.Failure, c.failure)
			}
			wantViolations(t, c.got.Violations, c.want)
		})
	}
}
