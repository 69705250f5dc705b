package rehearsal

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

func ok[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func fields() schema.Object {
	return schema.Object{"in": {Type: cty.String, Optional: true}, "out": {Type: cty.String, Computed: true}}
}

func object(in, out cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"in": in, "out": out})
}

func TestRehearse(t *testing.T) {
	unknown, null, a := cty.UnknownVal(cty.String), cty.NullVal(cty.String), cty.StringVal("a")
	existing, absent := object(a, a), cty.NullVal(fields().Type())
	echo := func(in, _ cty.Value) cty.Value { return in }
	// keeps plans the prior output while the input is unknown.
	keeps := func(in, prior cty.Value) cty.Value {
		if in.IsKnown() {
			return in
		}
		return prior
	}
	count := 0
	fresh := func(_, _ cty.Value) cty.Value { count++; return cty.StringVal(string(rune('b' + count))) }
	for _, test := range []struct {
		name              string
		prior, in         cty.Value
		out               func(in, prior cty.Value) cty.Value
		replaces, rejects bool
		upgraded          cty.Value
		alarm             bool
	}{
		{name: "a healthy create", prior: absent, in: unknown, out: echo},
		{name: "a healthy update", prior: existing, in: unknown, out: echo},
		{name: "a stale output on a create", prior: absent, in: unknown, out: keeps, alarm: true},
		{name: "a stale output on an update", prior: existing, in: unknown, out: keeps, alarm: true},
		{name: "a value that every plan makes up", prior: absent, in: a, out: fresh, alarm: true},
		{name: "the same in a no-op", prior: existing, in: a, out: echo},
		{name: "the same in a replacement", prior: existing, in: cty.StringVal("b"), out: fresh, replaces: true, alarm: true},
		{name: "a sample that upstream rejects", prior: existing, in: unknown, out: keeps, rejects: true},
		{name: "a sample that forces a replacement", prior: existing, in: unknown, out: keeps, replaces: true},
		{
			name: "a state that the upgrade changes", prior: existing, in: cty.StringVal("b"),
			out: func(_, prior cty.Value) cty.Value { return prior }, upgraded: object(a, null), alarm: true,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := Resource{Schema: fields()}
			r.Upgrade = func(state cty.Value) (cty.Value, bool) {
				if test.upgraded != cty.NilVal {
					return test.upgraded, true
				}
				return state, true
			}
			r.Plan = func(request wire.Request) (wire.Reply, bool) {
				in := ok(request.Config.Get("in"))
				reply := wire.Reply{State: ok(wire.NewObject(fields(), object(in, test.out(in, ok(request.Prior.Get("out"))))))}
				if test.replaces && in.IsKnown() {
					reply.RequiresReplace = []cty.Path{cty.GetAttrPath("in")}
				}
				if test.rejects && in.IsKnown() {
					reply.Diagnostics = []wire.Diagnostic{{Severity: wire.Error}}
				}
				return reply, true
			}
			request, reply, _ := r.plan(wire.Request{RPC: wire.Plan}, test.prior, object(test.in, null))
			if got := r.Rehearse(request, reply, true); (len(got) > 0) != test.alarm {
				t.Errorf("the violations are %v", got)
			}
		})
	}
}

func TestAnUnknownOfNoTypeIsLeftOutOnlyIfATextIsRejected(t *testing.T) {
	fields := schema.Object{"in": {Type: cty.DynamicPseudoType, Optional: true}, "out": {Type: cty.String, Computed: true}}
	for _, takesText := range []bool{false, true} {
		r := Resource{Schema: fields, Plan: func(request wire.Request) (wire.Reply, bool) {
			in, out := ok(request.Config.Get("in")), cty.StringVal("set")
			if in.IsNull() {
				out = cty.StringVal("unset")
			}
			return wire.Reply{State: ok(wire.NewObject(fields, object(in, out)))}, takesText || in.Type() != cty.String
		}}
		request, reply, _ := r.plan(wire.Request{RPC: wire.Plan}, cty.NullVal(fields.Type()), object(cty.DynamicVal, cty.NullVal(cty.String)))
		if got := r.Rehearse(request, reply, true); (len(got) == 0) != takesText {
			t.Errorf("a text is taken: %t, and the violations are %v", takesText, got)
		}
	}
}

func TestAnotherKeepsTheShape(t *testing.T) {
	for from, want := range map[string]string{
		"2041-01-31T00:00:00Z": "2041-02-01T00:00:00Z", "10.0.0.0/16": "10.0.0.0/17", `{"a":"x"}`: `{"a":"w"}`, "5Gi": "4Gi", "Z": "Y", "": "a", "é": "éa",
	} {
		if got := another(cty.StringVal(from)).AsString(); got != want {
			t.Errorf("%q became %q, want %q", from, got, want)
		}
	}
}

func TestNoSampleNamesAnotherHost(t *testing.T) {
	for from, want := range map[string][2]string{
		"https://charts.example.com":     {"https://charts.example.com/a", "https://charts.example.com/a1"},
		"https://ann:pw@charts:8443/v1":  {"https://ann:pw@charts:8443/v0", "https://ann:pw@charts:8443/v01"},
		"git::ssh://git.example.com/app": {"git::ssh://git.example.com/apo", "git::ssh://git.example.com/apo1"},
		"eu1.example.com":                {"a.eu1.example.com", "1.a.eu1.example.com"},
		"eu1.example.com:5000/web":       {"eu1.example.com:5000/wea", "eu1.example.com:5000/wea1"},
		"host=10.0.0.9 user=ann":         {"host=10.0.0.9 user=anm", "host=10.0.0.9 user=anm1"},
		"[fd00::9]:5432/shop":            {"[fd00::9]:5432/shoo", "[fd00::9]:5432/shoo1"},
		"10.0.0.9":                       {"192.0.2.1", "192.0.2.100"},
		"fd00::9":                        {"2001:db8::1", "2001:db8::100"},
	} {
		if got := [2]string{near.from(cty.StringVal(from)).AsString(), far.from(cty.StringVal(from)).AsString()}; got != want {
			t.Errorf("%q became %q, want %q", from, got, want)
		}
	}
}

func TestSamplesKeepWhatAnUnknownPromises(t *testing.T) {
	fields, absent := schema.Object{"in": {Type: cty.DynamicPseudoType, Optional: true}}, cty.NullVal(cty.DynamicPseudoType)
	with := func(in cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"in": in}) }
	if got, kept := fill(fields, with(cty.UnknownVal(cty.String).Refine().StringPrefixFull("arn:").NewValue()), absent, same); !kept || !got.RawEquals(with(cty.StringVal("arn:sample1"))) {
		t.Errorf("a prefix gave %#v, %t", got, kept)
	}
	if got, kept := fill(fields, with(cty.UnknownVal(cty.Number).Refine().NumberRangeLowerBound(cty.NumberIntVal(100), true).NewValue()), absent, same); kept {
		t.Errorf("a bound gave %#v", got)
	}
}

func TestFarSamplesOnlyWidenAMisfit(t *testing.T) {
	fields := schema.Object{"in": {Type: cty.Number, Optional: true}, "out": {Type: cty.String, Computed: true}}
	for threshold, want := range map[int64]int{2: 3, 100: 0} {
		r := Resource{Schema: fields, Plan: func(request wire.Request) (wire.Reply, bool) {
			in, out := ok(request.Config.Get("in")), "low"
			if in.IsKnown() && in.GreaterThanOrEqualTo(cty.NumberIntVal(threshold)).True() {
				out = "high"
			}
			return wire.Reply{State: ok(wire.NewObject(fields, object(in, cty.StringVal(out))))}, true
		}}
		request, reply, _ := r.plan(wire.Request{RPC: wire.Plan}, cty.NullVal(fields.Type()), object(cty.UnknownVal(cty.Number), cty.NullVal(cty.String)))
		if got := len(slices.Collect(r.Misfits(request, reply))); got != want {
			t.Errorf("with the threshold %d there are %d misfits, want %d", threshold, got, want)
		}
	}
}
