package value

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestSpellings(t *testing.T) {
	type pairs [][2]string
	for _, test := range []struct {
		kind            Spelling
		same, different pairs
	}{
		{Case, pairs{{"TCP", "tcp"}, {"ΟΔΟΣ", "οδος"}}, pairs{{"tcp", "tcp "}, {"e", "é"}}},
		{Trim, pairs{{"a\n b\r\n", "\ta\n b"}, {"", " "}}, pairs{{"a\n b", "a\nb"}, {"a  b", "a b"}, {"a", "A"}}},
		{Whitespace, pairs{{"a  b\r\n", " a\tb"}, {"", " "}}, pairs{{"ab", "a b"}, {"a", "A"}}},
		{
			JSON,
			pairs{{`{"a":1,"b":[true,null]}`, ` {"b": [true, null], "a": 1.0}`}, {`["\u003c"]`, `["<"]`}, {`[1e2, -0]`, `[100, 0.0]`}},
			pairs{
				{`[1,2]`, `[2,1]`}, {`[1]`, `["1"]`}, {`{"a":null}`, `{}`}, {`[9007199254740993]`, `[9007199254740992]`}, {`[0.01]`, `[0.0]`},
				{`{"a":1} x`, `{"a":1}`}, {`{ broken`, `{broken`}, {`[-1]`, `[1]`}, {`1.1`, `1.10`}, {`null`, ` null`},
				{`{"a":1,"a":2}`, `{"a":2}`}, {`{"a":1,"a":2}`, `{"a":1, "a":2}`}, {`{a: 1}`, `{"a": 1}`},
			},
		},
		{YAML, pairs{{"a: [1, x] # why", "---\r\n'a':\r\n- 1\r\n- x\r\n"}, {"a: 1", `{"a": 1}`}}, pairs{{"a: 1", "a: '1'"}, {"[1, 2]", "[2, 1]"}, {"a #1", "a #2"}, {"a: 1\na: 2", "a: 2"}, {"on: push", `"on": push`}}},
		{
			"timestamp",
			pairs{{"2030-01-02T03:04:05Z", "2030-01-02t05:04:05.000+02:00"}, {"2030-01-02 03:04:05.50z", "2030-01-01T22:04:05.5-05:00"}},
			pairs{{"2030-01-02T03:04:05Z", "2030-01-02T03:04:05+01:00"}, {"2030-01-02T03:04:05Z", "2030-01-02T03:04:05"}, {"2030-01-02T03:04:05.0000000001Z", "2030-01-02T03:04:05Z"}},
		},
		{DurationIn("s"), pairs{{"12h", "43200"}, {"1.5", "1500ms"}, {"60", "1m"}}, pairs{{"60", "60m"}, {"", "0"}, {"1-", "1"}}},
		{
			Address,
			pairs{{"2001:0DB8:0:0:0:0:0:1", "2001:db8::1"}, {"10.0.0.1/32", "10.0.0.1"}, {"2001:DB8::1/128", "2001:db8::1"}, {"2001:db8:0::/48", "2001:DB8::/48"}},
			pairs{{"10.0.0.1/24", "10.0.0.0/24"}, {"10.0.0.0/24", "10.0.0.0"}, {"::1/32", "::1"}, {"010.0.0.1", "10.0.0.1"}, {"::ffff:10.0.0.1", "10.0.0.1"}, {"fe80::1%a", "fe80::1%b"}, {"host", "HOST"}},
		},
		{DurationIn("ms"), pairs{{"1000", "1s"}}, pairs{{"1", "1s"}}},
		{Duration, pairs{{"90s", "1m30s"}, {"1h", "3600.0s"}, {"0", "0s"}}, pairs{{"90s", "1m"}, {"60", "60s"}, {"1d", "2d"}}},
		{
			Quantity,
			pairs{{"1000m", "1"}, {"0.5", "500m"}, {"1024Mi", "1Gi"}, {"1.5Gi", "1536Mi"}, {"1e3", "1k"}, {"1E", "1e18"}, {"+.5", "5e-1"}, {"1000n", "1u"}},
			pairs{{"1000m", "250m"}, {"0.01", "0.0"}, {"1G", "1Gi"}, {"1m", "1M"}, {"1n", "0.1n"}, {"m", "0"}, {"", "0"}, {"-1", "1"}},
		},
	} {
		equal := func(pair [2]string) bool {
			kinds := []Spelling{test.kind}
			return Canonical(kinds, cty.StringVal(pair[0])) == Canonical(kinds, cty.StringVal(pair[1]))
		}
		for _, pair := range test.same {
			if !equal(pair) {
				t.Errorf("%s tells %q from %q", test.kind, pair[0], pair[1])
			}
		}
		for _, pair := range test.different {
			if equal(pair) {
				t.Errorf("%s takes %q for %q", test.kind, pair[0], pair[1])
			}
		}
	}
}

func TestKindsTogetherFoldOnlyTheStringsInADocument(t *testing.T) {
	for _, test := range []struct {
		name  string
		kinds []Spelling
		a, b  string
		same  bool
	}{
		{"a value after a comment", []Spelling{Whitespace, YAML}, "a: x\n# why\nb: 1\n", "a: x\n# why\nb: 5\n", false},
		{"a key that moves to another object", []Spelling{Whitespace, YAML}, "a:\n  b: 1\nc: 2\n", "a:\n  b: 1\n  c: 2\n", false},
		{"indentation of the first line", []Spelling{Trim, YAML}, "  a:\n  b: 1\n", "a:\n  b: 1\n", false},
		{"space in a value, and layout", []Spelling{Whitespace, YAML}, "a: x  z\nb: 1\n", `{"b": 1, "a": " x z"}`, true},
		{"case in a value", []Spelling{JSON, Case}, `{"a": "TCP"}`, `{"a":"tcp"}`, true},
		{"case in a key", []Spelling{JSON, Case}, `{"A": 1}`, `{"a": 1}`, false},
		{"space in a key", []Spelling{JSON, Whitespace}, `{"a  b": 1}`, `{"a b": 1}`, false},
		{"plain text", []Spelling{YAML, Trim, Case}, "#One\n", "#one", true},
		{"space around a quantity", []Spelling{Quantity, Trim}, "1000m\n", "1", true},
		{"case in a quantity", []Spelling{Quantity, Case}, "1m", "1M", false},
	} {
		if same := Canonical(test.kinds, cty.StringVal(test.a)) == Canonical(test.kinds, cty.StringVal(test.b)); same != test.same {
			t.Errorf("%s, under %v: the same is %t", test.name, test.kinds, same)
		}
	}
}
