package model

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// transcript is all that the shim said in a history: its requests to the provider, its replies to core, and the repairs
// that it reported. Two builds behave alike if their transcripts are equal. A nil transcript records nothing.
type transcript struct {
	// readable writes values in place of their digests.
	readable bool
	lines    []string
	// texts has the text of each attribute by its bytes, since most come many times.
	texts map[string]string
}

var nonce = regexp.MustCompile(`tfshim-[A-Z2-7]{26}`)

func (t *transcript) request(c *core, request wire.Request) {
	if t != nil {
		t.lines = append(t.lines, fmt.Sprintf("request %s\n  prior %s\n  config %s\n  planned %s\n  private %s", request.RPC,
			t.object(c, request.Prior), t.object(c, request.Config), t.object(c, request.Planned), request.Private))
	}
}

func (t *transcript) reply(c *core, rpc wire.RPC, outcome repair.Outcome) {
	if t == nil {
		return
	}
	reply := outcome.Reply
	envelope := must(wire.OpenEnvelope(reply.Private))
	line := fmt.Sprintf("reply %s\n  state %s\n  replace %v, legacy %t, postponed %t\n  private %s", rpc, t.object(c, reply.State),
		value.PathNames(reply.RequiresReplace), reply.Legacy, envelope.Postponed, envelope.Private)
	for _, d := range reply.Diagnostics {
		line += fmt.Sprintf("\n  %v %s: %s", d.Severity, d.Summary, d.Detail)
	}
	var repairs []string
	for _, made := range outcome.Repairs {
		repairs = append(repairs, fmt.Sprint(made.Verb.Origin, value.PathNames(made.Paths), value.PathNames(made.Kept)))
	}
	slices.Sort(repairs)
	t.lines = append(t.lines, line, fmt.Sprint("repairs ", repairs))
}

func (t *transcript) object(c *core, object wire.Object) string {
	if object.IsNull() {
		return "null"
	}
	var parts []string
	for _, name := range c.fields.Names() {
		key := name + " " + string(object.Raw(name))
		if t.texts[key] == "" {
			t.texts[key] = t.attribute(object.Raw(name), c.fields[name].Type)
		}
		parts = append(parts, name+"="+t.texts[key])
	}
	return strings.Join(parts, "\n    ")
}

// attribute gives one text for all encodings of a value, whatever the random nonce of a probe in it.
func (t *transcript) attribute(data []byte, ty cty.Type) string {
	decoded := must(ctymsgpack.Unmarshal(nonce.ReplaceAll(data, []byte("tfshim-"+strings.Repeat("A", 26))), ty))
	if t.readable {
		return strings.ReplaceAll(decoded.GoString(), "cty.", "")
	}
	return digest(string(must(ctymsgpack.Marshal(decoded, ty))))
}

func digest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

// summary has a digest for the requests, one for the replies and one for the repairs.
func (t *transcript) summary() string {
	var digests []string
	for _, kind := range []string{"request", "reply", "repairs"} {
		digests = append(digests, digest(strings.Join(keep(t.lines, func(line string) bool { return strings.HasPrefix(line, kind) }), "\n")))
	}
	return strings.Join(digests, " ")
}

func writeSummaries(path string, bySeed map[uint64]string) error {
	var text strings.Builder
	for _, seed := range slices.Sorted(maps.Keys(bySeed)) {
		fmt.Fprintln(&text, seed, bySeed[seed])
	}
	return os.WriteFile(path, []byte(text.String()), 0o600)
}
