package savedplan

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfshim/tfshim/internal/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func saved(t *testing.T, text []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plan")
	if err := os.WriteFile(path, text, 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

func zipOf(entries map[string]string) []byte {
	var text bytes.Buffer
	archive := zip.NewWriter(&text)
	for name, contents := range entries {
		must(must(archive.Create(name)).Write([]byte(contents)))
	}
	must(0, archive.Close())
	return text.Bytes()
}

func TestWhatAPlanSaysOfItsRules(t *testing.T) {
	// The notes are as saved plans hold them, and must never change.
	const stored = `{"format":1,"rules":{"a":"1","b":""}}`
	noted := []wire.Binding{{Provider: "a", Rules: "1"}, {Provider: "b"}}
	unbound := wire.Envelope{Postponed: true}.Seal()
	bound := string(wire.Bound(unbound, noted[0]))
	for name, c := range map[string]struct {
		file []byte
		want []wire.Binding
		err  error
	}{
		"a note":                {zipOf(map[string]string{"tfplan": "", "tfshim.json": stored}), noted, nil},
		"an encrypted plan":     {[]byte(`{"encrypted_data":"","encryption_version":"v0","tfshim":` + stored + `}`), noted, nil},
		"envelopes":             {zipOf(map[string]string{"tfplan": "x" + bound + "}y" + bound + bound[:19]}), noted[:1], nil},
		"an unbound envelope":   {zipOf(map[string]string{"tfplan": string(unbound)}), nil, nil},
		"a note that is newer":  {zipOf(map[string]string{"tfplan": "", "tfshim.json": `{"format":2,"rules":7}`}), nil, wire.ErrNewerEnvelope},
		"a note that is broken": {zipOf(map[string]string{"tfplan": "", "tfshim.json": ""}), nil, wire.ErrDamagedEnvelope},
	} {
		got, isPlan, err := Bindings(saved(t, c.file))
		if !isPlan || !errors.Is(err, c.err) || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, %t, %v", name, got, isPlan, err)
		}
	}
}

func TestAPlanIsBoundOnceAndKeepsItsMode(t *testing.T) {
	path := saved(t, zipOf(map[string]string{"tfplan": ""}))
	mode := must(os.Stat(path)).Mode()
	must(0, Bind(path, map[string]string{"a": "first"}))
	must(0, Bind(path, map[string]string{"a": "second"}))
	got, _, err := Bindings(path)
	if now := must(os.Stat(path)).Mode(); !slices.Equal(got, []wire.Binding{{Provider: "a", Rules: "first"}}) || now != mode {
		t.Errorf("got %v, %v, %v", got, now, err)
	}
}

func TestWhatIsNoPlanIsLeftAlone(t *testing.T) {
	for _, text := range [][]byte{[]byte(`{"remote_plan_format":1}`), zipOf(map[string]string{"other": ""}), {}} {
		path := saved(t, text)
		must(0, Bind(path, nil))
		if _, isPlan, _ := Bindings(path); isPlan || !bytes.Equal(must(os.ReadFile(path)), text) {
			t.Errorf("%q was taken for a plan", text)
		}
	}
}
