package page

import (
	"bufio"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// browser is headless Chromium with one tab, driven by the DevTools protocol over a pipe.
type browser struct {
	tb      testing.TB
	to      *os.File
	from    *os.File
	replies *bufio.Reader
	session string
	sent    int
	// requests are the URLs that the page asked for, and complaints its exceptions and what its policy refused.
	requests, complaints []string
}

// parameters are of several types.
type parameters map[string]any

func newBrowser(tb testing.TB) *browser {
	program, err := exec.LookPath(cmp.Or(os.Getenv("TFSHIM_TEST_CHROMIUM"), "chromium"))
	if err != nil {
		end := tb.Skip
		if os.Getenv("CI") == "true" {
			end = tb.Fatal
		}
		end("install Chromium, or name it in TFSHIM_TEST_CHROMIUM: ", err)
	}
	profile := tb.TempDir()
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile, "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 {
		// Chromium does not start as root with its sandbox.
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	commands, to, err := os.Pipe()
	check(tb, err)
	from, replies, err := os.Pipe()
	check(tb, err)
	var output strings.Builder
	cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = []*os.File{commands, replies}, &output, 10*time.Second
	check(tb, cmd.Start())
	_, _ = commands.Close(), replies.Close()
	tb.Cleanup(func() {
		// It ends when its pipe does. Waiting for its stderr waits for its children too.
		_ = to.Close()
		stuck := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
		if err := cmd.Wait(); err != nil {
			tb.Logf("Chromium: %v\n%s", err, &output)
		}
		_, _ = stuck.Stop(), from.Close()
	})

	b := &browser{tb: tb, to: to, from: from, replies: bufio.NewReader(from)}
	tab := b.send("Target.createTarget", parameters{"url": "about:blank"})
	b.session = b.send("Target.attachToTarget", parameters{"targetId": tab.TargetID, "flatten": true}).SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.send(domain+".enable", parameters{})
	}
	return b
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

type result struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value string }
	ExceptionDetails    json.RawMessage
}

type message struct {
	ID            int
	Method        string
	Params, Error json.RawMessage
	Result        result
}

func (b *browser) send(method string, params parameters) result {
	b.tb.Helper()
	b.sent++
	command, err := json.Marshal(struct {
		ID      int        `json:"id"`
		Session string     `json:"sessionId,omitempty"`
		Method  string     `json:"method"`
		Params  parameters `json:"params"`
	}{b.sent, b.session, method, params})
	check(b.tb, err)
	_, err = b.to.Write(append(command, 0))
	check(b.tb, err)
	reply := b.await(func(m message) bool { return m.ID == b.sent })
	if reply.Error != nil || reply.Result.ExceptionDetails != nil {
		b.tb.Fatalf("%s %v: %s%s", method, params, reply.Error, reply.Result.ExceptionDetails)
	}
	return reply.Result
}

func (b *browser) await(wanted func(message) bool) message {
	b.tb.Helper()
	check(b.tb, b.from.SetReadDeadline(time.Now().Add(2*time.Minute)))
	for {
		data, err := b.replies.ReadBytes(0)
		check(b.tb, err)
		var m message
		check(b.tb, json.Unmarshal(data[:len(data)-1], &m))
		switch m.Method {
		case "Network.requestWillBeSent":
			var params struct{ Request struct{ URL string } }
			check(b.tb, json.Unmarshal(m.Params, &params))
			b.requests = append(b.requests, params.Request.URL)
		case "Runtime.exceptionThrown", "Log.entryAdded":
			b.complaints = append(b.complaints, string(m.Params))
		}
		if wanted(m) {
			return m
		}
	}
}

// open takes a file, with a fragment or without. It must differ from the one that is open.
func (b *browser) open(path string) {
	b.requests, b.complaints = nil, nil
	b.send("Page.navigate", parameters{"url": "file://" + path})
	b.await(func(m message) bool { return m.Method == "Page.loadEventFired" })
}

func (b *browser) window(width int, scheme string) {
	b.send("Emulation.setDeviceMetricsOverride", parameters{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
	b.send("Emulation.setEmulatedMedia", parameters{"features": []parameters{{"name": "prefers-color-scheme", "value": scheme}}})
}

// eval waits for a frame and the events that are due, and gives the expression as text. $ and $$ find what is visible.
func (b *browser) eval(expression string) string {
	b.tb.Helper()
	return b.send("Runtime.evaluate", parameters{"awaitPromise": true, "expression": `(async () => {
		await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
		const $$ = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
		const $ = (selector) => $$(selector)[0];
		return String(await (` + expression + `)).replace(/\s+/g, " ").trim();
	})()`}).Result.Value
}

func (b *browser) expect(expression, want string) {
	b.tb.Helper()
	if got := b.eval(expression); got != want {
		b.tb.Errorf("%s\n got: %s\nwant: %s", expression, got, want)
	}
}

func (b *browser) press(keys ...string) {
	for _, key := range keys {
		event := parameters{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key]}
		if len(key) == 1 || key == "Enter" {
			event["text"] = strings.Replace(key, "Enter", "\r", 1)
		}
		b.send("Input.dispatchKeyEvent", event)
		event["type"] = "keyUp"
		b.send("Input.dispatchKeyEvent", event)
	}
}

func (b *browser) filter(text string) { b.press(strings.Split("/"+text, "")...) }

// screenshot saves a picture in the folder that TFSHIM_TEST_SCREENSHOTS names, if any.
func (b *browser) screenshot(name string) {
	if dir := os.Getenv("TFSHIM_TEST_SCREENSHOTS"); dir != "" {
		check(b.tb, os.WriteFile(filepath.Join(dir, name+".png"), b.send("Page.captureScreenshot", parameters{}).Data, 0o600))
	}
}
