package corelog

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/mitchellh/go-wordwrap"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
)

// sample returns a log as core wraps it, with an error for each fault.
func sample(faults ...string) string {
	log := "  # module.a[\"x.y\"].shop_item.b[0] will be updated in-place\n  ~ resource \"shop_item\" \"b\" {\n" +
		"      ~ size = 1 -> (known after apply)\n      - name = \"Error: none\" -> null\n    }\n\n"
	for _, fault := range faults {
		detail := `When applying changes to module.a["x.y"].shop_item.b[0], provider "provider[\"example.com/acme/shop\"].west" ` +
			"produced an unexpected new value: " + fault + "."
		log += "Error: " + string(contract.InconsistentResult) + "\n\n" + wrapped(detail, 78) + "\n\n" +
			wrapped("This is a bug in the provider, which should be reported in the provider's own issue tracker.", 78) + "\n\n"
	}
	return log
}

func wrapped(text string, width int) string { return wordwrap.WrapString(text, uint(width)) }

func read(t testing.TB, text string) Log {
	log, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func describe(log Log) string {
	var lines []string
	for _, e := range log.Errors {
		line := fmt.Sprint(e.Address, " ", e.Provider, " ", e.Damage)
		if f := e.Fault; f != nil {
			line += fmt.Sprintf("%s: %s: %#v %#v", value.PathName(f.Path), f.Kind, f.Before, f.After)
		}
		lines = append(lines, line)
	}
	for subject, planned := range log.Planned {
		lines = append(lines, fmt.Sprint(subject.Address, *planned))
	}
	return strings.Join(lines, "\n")
}

func TestFaults(t *testing.T) {
	for fault, want := range map[string]string{
		`.a["k: x"][2].b: was cty.StringVal("x, but now null"), but now cty.NumberIntVal(-3)`: `a["k: x"][2].b: value changed: cty.StringVal("x, but now null") cty.NumberIntVal(-3)`,
		`.a: was cty.MapVal(map[string]cty.Value{"k":cty.True}), but now null`:                `a: value changed: cty.MapVal(map[string]cty.Value{"k":cty.True}) cty.NullVal`,
		`.a: was null, but now cty.MustParseNumberVal("0.5")`:                                 `cty.NumberFloatVal(0.5)`,
		`.a: was null, but now cty.UnknownVal(cty.String).RefineNotNull()`:                    `cty.DynamicVal`,
		`.tags: new element "a b" has appeared`:                                               `tags["a b"]: element appeared`,
		`.list: element 1 has vanished`:                                                       `list[1]: element vanished`,
		`.rule: block count changed from 0 to 1`:                                              `rule: block count changed: cty.NumberIntVal(0) cty.NumberIntVal(1)`,
		`Root object was present, but now absent`:                                             `shop : object absent`,
		`.a: inconsistent values for sensitive attribute`:                                     `a: hidden`,
		`.a: was cty.Invented(1), but now cty.True`:                                           rewrapped,
	} {
		if got := describe(read(t, sample(fault))); !strings.Contains(got, want) || !strings.HasPrefix(got, `module.a["x.y"].shop_item.b[0] `) {
			t.Errorf("%s:\n got %s\nwant %s", fault, got, want)
		}
	}
}

const longFault = `.policy: was cty.StringVal("Error: one two three four five six seven eight nine ten eleven twelve"), but now cty.StringVal("rate(x[1m])")`

func TestTheWaysALogIsSavedGiveOneResult(t *testing.T) {
	plain := sample(longFault, `.tags: new element "b" has appeared`)
	each := func(text string, edit func(i int, line string) string) string {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			lines[i] = edit(i, line)
		}
		return strings.Join(lines, "\n")
	}
	boxed := each(plain, func(i int, line string) string {
		if i < 6 {
			return line
		}
		return "\x1b[31m│\x1b[0m \x1b[0m" + line
	})
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(boxed)
	want := describe(read(t, plain))
	if !strings.Contains(want, "{update true true true [size]}") || strings.Count(want, "example.com/acme/shop") != 2 {
		t.Fatalf("the plain log gives %s", want)
	}
	for name, text := range map[string]string{
		"coloured and boxed":         boxed,
		"CRLF and a byte-order mark": "\ufeff" + strings.ReplaceAll(boxed, "\n", "\r\n"),
		"escapes written as ^[":      strings.ReplaceAll(boxed, "\x1b", "^["),
		"escapes dropped":            strings.ReplaceAll(boxed, "\x1b", ""),
		"UTF-16":                     utf16,
		"timestamps":                 each(boxed, func(i int, line string) string { return fmt.Sprintf("[2030-01-01T00:00:%dZ] %s", i*7, line) }),
		"Terragrunt, with another unit in between": each(boxed, func(i int, line string) string {
			return fmt.Sprintf("10:00:%02d.1 STDERR [app1] tofu: %s\n10:00:%02[1]d.2 STDERR [app2] tofu: noise", i, line)
		}),
		"Terragrunt's JSON": each(boxed, func(_ int, line string) string {
			text, _ := json.Marshal(line + "\n")
			return fmt.Sprintf(`{"time":"2030", "working-dir":"app", "msg":%s}`, text)
		}),
		"TF_LOG and progress in between": each(plain, func(_ int, line string) string {
			return line + "\n2030-01-01T00:00:00.000Z [INFO]  provider: Error: noise\nshop_item.c: Still creating... [10s elapsed]"
		}),
		"wrapped at 40, outside the box": each(boxed, func(i int, line string) string {
			if i < 8 || strings.Contains(line, string(contract.InconsistentResult)) {
				return line
			}
			return wrapped(line, 40)
		}),
	} {
		if got := describe(read(t, text)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestOnlyAWholeAndReadablePlanShowsThatNothingIsRemoved(t *testing.T) {
	const (
		header    = "  # a_b.c will be updated in-place\n  ~ resource \"a_b\" \"c\" {\n"
		keeping   = header + "      ~ size = 1 -> 2\n    }\n"
		removing  = header + "      - \"public\" = \"yes\"\n    }\n"
		modifying = "a_b.c: Modifying... [id=1]\n"
	)
	behind := func(prefix, text string) string {
		return regexp.MustCompile(`(?m)^(.)`).ReplaceAllString(text, prefix+"$1")
	}
	comment := func(text string) string { return regexp.MustCompile(`(?m)^( +)([-~] )`).ReplaceAllString(text, "$2$1") }
	for name, test := range map[string]struct {
		log, unit string
		want      bool
	}{
		"an update that removes nothing":    {log: keeping + modifying},
		"a create":                          {log: "a_b.c: Creating...\n"},
		"a replacement":                     {log: "a_b.c: Destroying... [id=1]\na_b.c: Creating...\n"},
		"a removal":                         {log: removing + modifying, want: true},
		"no plan":                           {log: modifying, want: true},
		"a plan that is cut off":            {log: header + modifying, want: true},
		"a line that something has changed": {log: header + "<del>public</del>\n    }\n", want: true},
		"a comment that removes nothing":    {log: comment(keeping)},
		"a removal in a comment":            {log: comment(removing), want: true},
		"the same, indented":                {log: comment(behind("  ", removing)), want: true},
		"the same, with timestamps":         {log: behind("10:00:00 ", comment(removing)), want: true},
		"two root modules with no prefix":   {log: removing + keeping + modifying, want: true},
		"two applies and one plan":          {log: keeping + modifying + modifying, want: true},
		"an update, then another's create":  {log: modifying + "a_b.c: Creating...\n", want: true},
		"another unit's plan":               {log: behind("[b] tofu: ", keeping) + "[a] tofu: " + modifying, unit: "a", want: true},
		"another unit's removal":            {log: behind("[a] tofu: ", keeping) + behind("[b] tofu: ", removing), unit: "a"},
		"a timestamp in brackets":           {log: behind("[2030-01-01T00:00:00.000Z] ", keeping)},
	} {
		if got := read(t, test.log).Planned[Subject{test.unit, "a_b.c"}]; got == nil || got.MayRemove != test.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAMaskedFaultHoldsNoValue(t *testing.T) {
	fields := schema.Object{"secret": {Type: cty.Map(cty.String), Sensitive: true}}
	for fault, want := range map[string]string{
		`.a[0].b: was cty.StringVal("canary"), but now cty.True`:      ".a[0].b: was (value), but now (value)",
		`.a: was null, but now cty.StringVal("canary")`:               ".a: was null, but now (value)",
		`.a: was cty.StringVal("canary"), but now null`:               ".a: was (value), but now null",
		`.tags: new element "a b" has appeared`:                       `.tags: new element "a b" has appeared`,
		`.secret: new element "canary" has appeared`:                  ".secret: inconsistent values for sensitive ...",
		`.a: planned set element cty.StringVal("canary") does not go`: ".a: planned set element (value) does not ...",
		`.a: unheard-of words about a canary`:                         ".a: other",
	} {
		if got := read(t, sample(fault)).Errors[0].Fault.Masked(fields); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestADamagedLogNamesTheCause(t *testing.T) {
	plain := strings.TrimRight(sample(longFault), "\n")
	for size := strings.Index(plain, "When"); size < len(plain); size++ {
		if log := read(t, plain[:size]); len(log.Errors) != 1 || log.Errors[0].Damage != cutShort {
			t.Fatalf("cut at %d: %s", size, describe(log))
		}
	}
	folded := regexp.MustCompile(`.{33}`).ReplaceAllString(plain, "$0\n")
	if log := read(t, folded); log.Errors[0].Damage != rewrapped {
		t.Errorf("broken at a column: %s", describe(log))
	}
	huge := sample(`.a: was null, but now cty.StringVal("` + strings.Repeat("word ", maxError/4) + `")`)
	if log := read(t, huge); len(log.Errors) != 1 || log.Errors[0].Damage != tooLarge {
		t.Errorf("a huge value gives %d errors", len(log.Errors))
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(longFault, `.a[0]: was cty.ListVal([]cty.Value{cty.Zero}), but now null`))
	f.Fuzz(func(t *testing.T, text string) { read(t, text) })
}

// BenchmarkRead has a TF_LOG file of about 1 MB and 10 MB, with one error at its end.
func BenchmarkRead(b *testing.B) {
	for _, lines := range []int{15_000, 150_000} {
		text := strings.Repeat("2030-01-01T00:00:00.000Z [INFO]  provider: received a response: id=1\n", lines) + sample(longFault)
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			for b.Loop() {
				if log := read(b, text); len(log.Errors) != 1 {
					b.Fatal(describe(log))
				}
			}
		})
	}
}
