// Package page writes a trace as one HTML file. The findings are markup, so they show without scripts.
// The resources and calls are JSON, which the script shows a hundred at a time.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/tfshim/tfshim/internal/escape"
	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/trace"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Page is all that the file shows.
type Page struct {
	Version string
	// Start is when the first process began.
	Start     string
	Providers []string
	HasValues bool
	Headline  string
	// Repaired counts the replies that the shim changed.
	Repaired int
	Findings []finding
	Notes    []string
	Rules    string
	Lists    lists
}

// lists is what the script reads.
type lists struct {
	Resources []resource `json:"resources"`
	Processes []*process `json:"processes"`
}

// state is why an entry deserves a look, and its class in the style sheet.
type state string

const (
	failed   state = "failed"
	doubtful state = "doubtful"
	repaired state = "repaired"
)

// New puts together a trace and what explain found in it.
func New(t *trace.Trace, explanation explain.Explanation, version string) (*Page, error) {
	// A trace with any masked run is shown masked throughout, as explain reads it.
	t, err := t.Comparable()
	if err != nil {
		return nil, err
	}
	p := &Page{Version: version, Notes: explanation.Notes, Rules: explanation.Rules, Headline: headline(explanation.Findings)}
	if err := p.addTimeline(t, explanation.Findings); err != nil {
		return nil, err
	}
	h, err := history.Load(t, func(*trace.Call) bool { return true })
	if err != nil {
		return nil, err
	}
	p.addResources(h.Changes, explanation.Findings)
	p.addFindings(explanation.Findings)
	return p, nil
}

// Write gives the file a policy under which only its own script and style apply, and nothing is fetched.
func (p *Page) Write(to io.Writer) error {
	parsed, err := template.New("page").Funcs(template.FuncMap{"text": escape.Printable, "lines": escape.Lines, "spans": spansOf}).Parse(layout)
	if err != nil {
		return err
	}
	// A browser hashes the text with its line endings made LF, whatever the checkout had.
	css, js := strings.ReplaceAll(style, "\r\n", "\n"), strings.ReplaceAll(script, "\r\n", "\n")
	return parsed.Execute(to, struct {
		*Page
		Policy string
		Style  template.CSS
		Script template.JS
	}{
		p,
		fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", hashOf(css), hashOf(js)),
		template.CSS(css), template.JS(js),
	})
}

func hashOf(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
