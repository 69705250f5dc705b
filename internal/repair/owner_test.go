package repair

import (
	"regexp"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

func ignoreRole(arguments string) string {
	return "ignore {\npaths = [labels]\nkeys = [\"role*\"]\n" + arguments + "\n}\n"
}

const (
	others, shared        = `owner = "others"`, `owner = "shared"`
	withRole, withoutRole = `{ name = "a", labels = { team = "x", role = "admin" } }`, `{ name = "a", labels = { team = "x" } }`
)

func TestOwnerDecidesOnAValueThatOnlyStateHolds(t *testing.T) {
	for _, test := range []struct{ name, verbs, stop, server string }{
		{"with no owner the plan asks", ignoreRole(""), OwnerUnknown, withRole},
		{"others keeps it", ignoreRole(others), "", withRole},
		{"shared removes it", ignoreRole(shared), "", withoutRole},
		{"a block that states an owner wins", ignoreRole("") + ignoreRole(shared), "", withoutRole},
		{"others wins over shared", ignoreRole(shared) + ignoreRole(others), "", withRole},
		{"even_if_configured needs no answer", ignoreRole("even_if_configured = true"), "", withRole},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t, thing(), "")
			w.mustConverge(withRole)
			w.use(test.verbs)
			if test.stop == "" {
				w.mustConverge(withoutRole)
			} else {
				w.mustFail(withoutRole, test.stop)
			}
			w.expect("the server", w.server, test.server)
		})
	}
}

func TestAConfiguredValueContradictsOthers(t *testing.T) {
	w := newWorld(t, thing(), ignoreRole(others))
	w.mustFail(withRole, OwnerContradicted)
	w.mustFail(withRole, "ignore_changes")
}

func TestEachPrintedAnswerIsARuleThatSettlesTheQuestion(t *testing.T) {
	const odd = `{ name = "a", labels = { "role*$${x}\"" = "1" } }`
	for i, server := range []string{odd, `{ name = "a" }`} {
		w := newWorld(t, thing(), "when = name == \"a\"\n"+ignoreRole(""))
		w.mustConverge(odd)
		answers := regexp.MustCompile(`(?ms)^  provider .*?^  \}$`).FindAllString(w.warnings(`{ name = "a" }`), -1)
		if len(answers) != 2 || !strings.Contains(answers[i], `when = name == "a"`) {
			t.Fatalf("got %q", answers)
		}
		w.rules = append(w.rules, ok(rules.Parse("answer.hcl", []byte(answers[i]))).Select("host/a/b", "").For(schema.Resource, "t", w.schema)...)
		w.mustConverge(`{ name = "a" }`)
		w.expect("the server", w.server, server)
	}
}

func TestNoQuestionWhereTheAnswerChangesNothing(t *testing.T) {
	w := newWorld(t, lists(), "ignore { paths = [named.theirs] }")
	w.mustConverge(`{step = "1", named = [{name = "x", theirs = "X"}]}`)
	w.mustConverge(`{step = "1"}`)

	fields := thing()
	fields["size"].Computed = true
	w = newWorld(t, fields, "ignore { paths = [size] }")
	w.mustConverge(`{ name = "a", size = "big" }`)
	w.mustConverge(`{ name = "b" }`)
	w.expect("the server", w.server, `{ name = "b", size = "big" }`)
}

func TestAFailedUpdateLeavesTheEditToBePlannedAgain(t *testing.T) {
	for _, test := range []struct{ verbs, before, after string }{
		{ignoreRole(shared), withRole, withoutRole},
		{ignoreRole(shared), withRole, `{ name = "a", labels = { team = "x", role = "guest" } }`},
		{ignoreRole(shared), withoutRole, withRole},
		{`equivalent "case" { paths = [size] }`, `{ name = "a", size = "big" }`, `{ name = "a", size = "BIG" }`},
		{`document "yaml" { paths = [size] }`, `{ name = "a", size = "a: 1" }`, `{ name = "a", size = "a: 1 # why" }`},
	} {
		w := newWorld(t, thing(), test.verbs)
		w.mustConverge(test.before)
		// SDKv2 returns the plan with its error.
		w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
			if request.RPC == wire.Apply {
				w.server, reply.Diagnostics = w.value(test.before), []wire.Diagnostic{{Severity: wire.Error, Summary: "refused"}}
			}
			return reply, nil
		}
		w.mustFail(test.after, "refused")
		w.expect("state", w.state, test.before)
		w.replied = nil
		w.mustConverge(test.after)
		w.expect("the server", w.server, test.after)
	}
}

func TestAValueThatAFailedUpdateDidWriteCanBeRemoved(t *testing.T) {
	w := newWorld(t, thing(), ignoreRole(shared))
	w.mustConverge(withoutRole)
	w.failing(wire.Apply, "timed out")
	w.mustFail(withRole, "timed out")
	w.expect("the server", w.server, withRole)
	w.replied = nil
	w.mustConverge(withoutRole)
	w.expect("the server", w.server, withoutRole)
}

func TestARemovalThatTheServerUndidIsNotHidden(t *testing.T) {
	w := newWorld(t, thing(), ignoreRole(shared))
	w.mustConverge(withRole)
	w.stored = func(cty.Value) cty.Value { return w.value(withRole) }
	w.mustFail(withoutRole, "inconsistent result")
	w.expect("state", w.state, withRole)
}

func TestAForeignValueThatWouldBeAlteredStopsTheUpdate(t *testing.T) {
	// The first is e with a combining accent, which cty turns into one character.
	for _, text := range []string{"e\u0301", "\xff\xfe"} {
		w := newWorld(t, thing(), ignoreRole(""))
		w.mustConverge(withoutRole)
		w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
			if request.RPC == wire.Read {
				labels := append([]byte("\x82\xa4team\xa1x\xa4role"), 0xa0+byte(len(text)))
				reply.State = ok(reply.State.WithRaw(map[string][]byte{"labels": append(labels, text...)}))
			}
			return reply, nil
		}
		w.mustFail(`{ name = "b", labels = { team = "x" } }`, "byte for byte")
		w.expect("the server", w.server, withoutRole)
	}
}
