package page

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/trace"
)

// sample is the plan and apply of resources whose region comes back in upper case in the last, and is repaired in the one before.
// name is the type, and is in every other text too.
func sample(name string, resources int) string {
	quoted, _ := json.Marshal(name)
	inJSON := string(quoted[1 : len(quoted)-1])
	var out strings.Builder
	line := func(format string, args ...any) {
		out.WriteString(strings.ReplaceAll(fmt.Sprintf(format, args...), "NAME", inJSON) + "\n")
	}
	line(`{"format":2,"process":{"start":"2030-01-01T00:00:00Z","command":"apply","exit":1}}` + "\n" + `{"end":{"took":9000000000}}`)
	for walk := range 2 {
		line(`{"format":2,"process":{"start":"2030-01-01T00:00:0%dZ","provider":"example.com/a/%s","version":"1.2.0","protocol":6,"core":1,"values":true}}`,
			walk+1, strings.ReplaceAll(inJSON, "_", "-"))
		line(`{"schema":{"kind":"resource","type":"NAME","fields":{"id":{"type":"string","computed":true},"name":{"type":"string","required":true},` +
			`"region":{"type":"string","optional":true},"tags":{"type":["map","string"],"optional":true}}}}`)
		line(`{"call":{"n":1,"rpc":"ConfigureProvider","at":0,"took":2000000}}`)
		n := 1
		call := func(rpc, rest string) {
			n++
			line(`{"call":{"n":%d,"rpc":"%s","type":"NAME","at":%d,"took":5000000,%s}}`, n, rpc, n*3000000, rest)
		}
		for i := range resources {
			object := func(id, region string) string {
				return fmt.Sprintf(`{%s"name":"=item-%d","region":"=%s","tags":{"NAME":"=%s NAME"}}`, id, i, region, region)
			}
			prior, config, planned := object(`"id":"=7",`, "us"), object("", "eu"), object(`"id":"=7",`, "eu")
			same := func(rpc string) string { return `"upstream":[{"rpc":"` + rpc + `","same":true,"at":0}]` }
			if walk == 0 {
				call("ReadResource", fmt.Sprintf(`"request":{"prior":%s},"reply":{"state":%[1]s},%s`, prior, same("ReadResource")))
			}
			request := fmt.Sprintf(`"request":{"prior":%s,"config":%s,"planned":%s}`, prior, config, planned)
			good, bad := request+`,"reply":{"state":`+planned+`}`, request+`,"reply":{"state":`+object(`"id":"=7",`, "EU")+`}`
			call("PlanResourceChange", good+","+same("PlanResourceChange"))
			switch {
			case walk == 0:
			case i == resources-1:
				call("ApplyResourceChange", bad+","+same("ApplyResourceChange"))
			case i == resources-2:
				call("ApplyResourceChange", good+`,"repairs":[{"rule":"NAME.hcl:3","verb":"equivalent","paths":["region"]}],`+
					`"upstream":[{"rpc":"ApplyResourceChange","at":0,`+bad+`}]`)
			default:
				call("ApplyResourceChange", good+","+same("ApplyResourceChange"))
			}
		}
		line(`{"end":{"took":%d}}`, (n+2)*3000000)
	}
	return out.String()
}

const sampleRules = `provider "example.com/a/shop-item" {
  resource "shop_item" {
    when = name == "item-3"
    equivalent "case" { paths = [region, tags] }
  }
}`

// pageOf looks for findings only in a small trace, since that is most of the work.
func pageOf(tb testing.TB, text string) string {
	path := filepath.Join(tb.TempDir(), "trace")
	check(tb, os.WriteFile(path, []byte(text), 0o600))
	t, err := trace.Open(path)
	check(tb, err)
	file, err := rules.Parse("rules.hcl", []byte(sampleRules))
	check(tb, err)
	var explanation explain.Explanation
	if len(text) < 100_000 {
		explanation, err = explain.Explain(t, file, explain.Options{})
		check(tb, err)
	}
	p, err := New(t, explanation, "v1")
	check(tb, err)
	var out bytes.Buffer
	check(tb, p.Write(&out))
	check(tb, os.WriteFile(path+".html", out.Bytes(), 0o600))
	return path + ".html"
}

const (
	counts  = `$$("nav .count").map((node) => node.textContent)`
	focused = `document.activeElement.innerText`
	// faintTexts lists the texts whose contrast with what is behind them is under WCAG's 4.5.
	faintTexts = `$$("body *:not(option)").filter((node) => [...node.childNodes].some((child) => child.data?.trim())).filter((node) => {
		const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
		const light = (colour) => channels(colour).slice(0, 3).reduce((sum, c, i) => sum + [0.2126, 0.7152, 0.0722][i] * ((c / 255 + 0.055) / 1.055) ** 2.4, 0.05);
		let behind = node;
		while (channels(getComputedStyle(behind).backgroundColor)[3] === 0) behind = behind.parentElement;
		const ratio = light(getComputedStyle(node).color) / light(getComputedStyle(behind).backgroundColor);
		return Math.max(ratio, 1 / ratio) < 4.5;
	}).map((node) => node.textContent)`
)

func TestInChromium(t *testing.T) {
	b := newBrowser(t)
	run := func(name, text string, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			b.tb = t
			b.window(1200, "light")
			b.open(pageOf(t, text))
			test(t)
			if len(b.requests) != 1 || len(b.complaints) > 0 {
				t.Errorf("the page asked for %q, and the browser said %q", b.requests, b.complaints)
			}
		})
	}

	run("the keyboard leads from a finding to its resource and its call", sample("shop_item", 5), func(*testing.T) {
		b.expect(counts, "1,5,22")
		b.expect(`$("h2").innerText`, "shop_item Provider produced inconsistent result after apply")
		b.eval(`$("#only").focus()`)
		b.press("Tab")
		b.expect(focused, "3.11")
		b.press("Enter")
		b.expect(focused+`.includes('name "item-4"')`, "true")
		b.expect(`$("thead").innerText`, "Path stored 2.10 prior 2.10 config 2.11 first plan 2.11 re-plan 3.10 result 3.11")
		b.expect(`$("tr.failed").innerText`, `region "us" "us" "eu" "eu" "eu" "EU"`)
		b.press("Tab", "Tab", "Enter")
		b.expect(focused, "2.10 ReadResource shop_item +0.030 s 5.0 ms")
		b.eval(`history.back()`)
		b.eval(`new Promise(function wait(done) { location.hash.includes("resources") ? done() : setTimeout(wait, 10, done) })`)
		b.expect(`$$("details[open]").length`, "1")
		b.press("Enter")
		b.expect(`$$("table").length`, "0")
	})

	run("the filter narrows every view, and says when nothing is left", sample("shop_item", 5), func(*testing.T) {
		b.eval(`$('nav [href="#resources"]').click()`)
		b.filter("ITEM-2 region")
		b.expect(counts, "0,1,0")
		b.expect(`$("tbody tr").innerText`, `region "us" "us" "eu" "eu" "eu" "eu"`)
		b.press("x")
		b.expect(`$("main").innerText`, "0 fit the filter Nothing here fits the filter. Clear the filter")
		b.press("Escape", "3", ".", "1")
		b.expect(counts, "0,0,1")
		b.press("1")
		b.expect(counts, "1,1,1")
		b.eval(`location.hash = "resources/2.2"`)
		b.expect(`[$("#filter").value, `+focused+`.includes("item-0")]`, ",true")
		b.eval(`$("#only").focus()`)
		b.press("r")
		b.expect(counts, "0,1,1")
		b.expect(`$("tbody tr").innerText`, `region "us" "us" "eu" "eu" "eu" "eu" provider: "EU"`)
		b.expect(`$("#repairs").innerText`, "tfshim repaired 1 reply in this trace. The filter Repaired shows where.")
		b.screenshot("repaired")
	})

	run("both schemes are legible, and a narrow window does not scroll sideways", sample("shop_item", 5)+sample("shop_item_with_a_name_as_long_as_some_are", 2), func(*testing.T) {
		for scheme, background := range map[string]string{"light": "rgb(246, 247, 249)", "dark": "rgb(17, 20, 25)"} {
			for _, width := range []int{1200, 360} {
				b.window(width, scheme)
				for _, view := range []string{"findings", "resources", "timeline"} {
					b.eval(`location.hash = "` + view + `"`)
					b.expect(`getComputedStyle(document.body).backgroundColor`, background)
					b.expect(faintTexts, "")
					b.expect(`document.documentElement.scrollWidth - document.documentElement.clientWidth`, "0")
					b.screenshot(fmt.Sprint(view, "-", scheme, "-", width))
				}
			}
		}
	})

	const markup = `</script><!--<img src=x id=made>"'&amp;`
	run("names stay text", sample(markup+"\u202e", 5), func(*testing.T) {
		for _, view := range []string{"findings", "resources", "timeline"} {
			b.eval(`location.hash = "` + view + `"`)
			b.expect("$('main').innerText.includes(String.raw`"+markup+"\\u202e`)", "true")
			b.expect(`[document.querySelectorAll("img, #made").length, document.body.innerText.includes("\u202e")]`, "0,false")
		}
	})

	run("the policy refuses what is not the page's own", sample("shop_item", 1), func(*testing.T) {
		b.expect(`new Promise((done) => {
			document.addEventListener("securitypolicyviolation", (event) => done(event.effectiveDirective));
			Object.assign(new Image(), { src: "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>", onload: () => done("loaded") });
		})`, "img-src")
		b.requests, b.complaints = b.requests[:1], nil
	})

	run("2,000 resources are shown a hundred at a time", sample("shop_item", 2000), func(*testing.T) {
		b.expect(counts, "0,2,000,8,002")
		b.eval(`location.hash = "timeline/3.3000"`)
		b.expect(`[$(".pager").innerText, $$("tbody tr").length]`, "Previous 2,901–3,000 of 4,001 Next,100")
		b.eval(`$("tr[aria-current] a").click()`)
		b.expect(focused+`.includes('"item-1499"')`, "true")
		b.eval(`$(".pager button:last-child").focus()`)
		b.press("Enter", "Enter", "Enter", "Enter", "Enter")
		b.expect(`[$(".pager").innerText, $$("details").length]`, "Previous 1,901–2,000 of 2,000 Next,100")
		b.expect(`document.querySelectorAll("*").length < 2000`, "true")
		b.screenshot("large")
	})

	const begun = `{"format":2,"process":{"start":"2030-01-01T00:00:00Z","provider":"example.com/a/b"}}` + "\n"
	run("a trace with nothing in it says so", begun+`{"end":{"took":1}}`+"\n", func(*testing.T) {
		b.expect(`[$("h1").innerText, $(".empty p").innerText, $$(".notice").length]`, "No failure,The trace shows no failure.,0")
		b.screenshot("empty")
		b.eval(`location.hash = "resources/9.9"`)
		b.expect(`$("main").innerText`, "The trace has no resource that was read, planned or applied.")
	})

	run("a trace that breaks off is not one with no failure", begun, func(*testing.T) {
		b.expect(`$("h1").innerText`, "The trace is incomplete")
		b.eval(`location.hash = "timeline"`)
		b.eval(`$("summary").click()`)
		b.expect(`[$("summary .badge").innerText, $(".body").innerText]`, "cut off,This process got no call.")
	})

	b.tb = t
	b.send("Emulation.setScriptExecutionDisabled", parameters{"value": true})
	b.open(pageOf(t, sample("shop_item", 1)))
	text := b.send("Runtime.evaluate", parameters{"expression": "document.body.innerText"}).Result.Value
	if !strings.Contains(text, "Scripts are off") || !strings.Contains(text, "differs only in case") {
		t.Errorf("without scripts, the page says: %s", text)
	}
}

// BenchmarkOpen reports the time from asking for the list of resources to its first frame, for 2,000 over that for 100.
func BenchmarkOpen(b *testing.B) {
	tab, paths := newBrowser(b), []string{pageOf(b, sample("shop_item", 100)), pageOf(b, sample("shop_item", 2000))}
	var took [2]time.Duration
	for b.Loop() {
		for i, path := range paths {
			start := time.Now()
			tab.open(path + "#resources")
			tab.expect(`$$("details").length`, "100")
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "ratio")
	b.ReportMetric(float64(took[1].Milliseconds())/float64(b.N), "ms/2000")
}
