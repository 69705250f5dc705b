package lab

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// A release is one product's files on a site laid out like HashiCorp's.
type release struct {
	tool                     Tool
	archive, sums, signature []byte
	publicKey                string
	downloads                atomic.Int32
}

func newRelease(t *testing.T, spec, program string) *release {
	t.Helper()
	tool, err := Pinned(spec)
	Check(t, err)
	r := &release{tool: tool, archive: zipped(t, program, "the program")}
	r.sums = r.checksums()
	r.signature, r.publicKey = signWithNewKey(t, r.sums)
	return r
}

func (r *release) checksums() []byte {
	return fmt.Appendf(nil, "%x  release.zip\n", sha256.Sum256(r.archive))
}

// serve returns the site. Nothing is fetched from any other.
func (r *release) serve(t *testing.T) releaseSite {
	dir := "/" + r.tool.Name + "/" + r.tool.Version + "/"
	index := fmt.Appendf(nil, `{
		"name": %q, "version": %q, "shasums": "release_SHA256SUMS", "shasums_signature": "release_SHA256SUMS.sig",
		"builds": [{"os": %q, "arch": %q, "filename": "release.zip", "url": %q}]
	}`, r.tool.Name, r.tool.Version, runtime.GOOS, runtime.GOARCH, dir+"release.zip")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch request.URL.Path {
		case dir + "index.json":
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(index)
		case dir + "release_SHA256SUMS":
			_, _ = w.Write(r.sums)
		case dir + "release_SHA256SUMS.sig":
			_, _ = w.Write(r.signature)
		case dir + "release.zip":
			r.downloads.Add(1)
			_, _ = w.Write(r.archive)
		default:
			http.NotFound(w, request)
		}
	}))
	t.Cleanup(site.Close)
	return releaseSite{url: site.URL, publicKey: r.publicKey}
}

func zipped(t *testing.T, program, content string) []byte {
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	for name, text := range map[string]string{"LICENSE.txt": "terms", program: content} {
		file, err := files.Create(name)
		Check(t, err)
		_, err = file.Write([]byte(text))
		Check(t, err)
	}
	Check(t, files.Close())
	return archive.Bytes()
}

func signWithNewKey(t *testing.T, message []byte) (signature []byte, publicKey string) {
	signer, err := openpgp.NewEntity("releases", "", "", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	Check(t, err)
	var signed, key bytes.Buffer
	Check(t, openpgp.DetachSign(&signed, signer, bytes.NewReader(message), nil))
	armored, err := armor.Encode(&key, openpgp.PublicKeyType, nil)
	Check(t, err)
	Check(t, errors.Join(signer.Serialize(armored), armored.Close()))
	return signed.Bytes(), key.String()
}

func TestWithoutCondaHashiCorpsReleasesAreFetchedOnce(t *testing.T) {
	for spec, program := range map[string]string{
		"terraform":               executable("terraform"),
		"terraform-provider-time": executable("terraform-provider-time_v0.14.0_x5"),
	} {
		t.Run(spec, func(t *testing.T) {
			r := newRelease(t, spec, program)
			cache, site := t.TempDir(), r.serve(t)
			var labs sync.WaitGroup
			for range 4 {
				labs.Go(func() {
					path, err := (&Lab{cache: cache, releases: site}).Tool(spec)
					content, _ := os.ReadFile(path)
					if err != nil || string(content) != "the program" {
						t.Errorf("got %q, %v", content, err)
					} else if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode()&0o100 == 0 {
						t.Errorf("mode %s is not executable", info.Mode())
					}
				})
			}
			labs.Wait()
			if n := r.downloads.Load(); n != 1 {
				t.Errorf("four labs on one cache made %d downloads", n)
			}
		})
	}
}

func TestAReleaseThatDoesNotVerifyIsNotCached(t *testing.T) {
	other := zipped(t, executable("terraform"), "another program")
	for name, test := range map[string]struct {
		spoil func(*release)
		want  string
	}{
		"the archive differs from its checksum":        {func(r *release) { r.archive = other }, "checksum"},
		"the checksums changed after they were signed": {func(r *release) { r.archive = other; r.sums = r.checksums() }, "signature"},
		"another key made the signature":               {func(r *release) { r.signature, _ = signWithNewKey(t, r.sums) }, "signature"},
		"with no key given, only HashiCorp's will do":  {func(r *release) { r.publicKey = "" }, "signature"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRelease(t, "terraform", executable("terraform"))
			test.spoil(r)
			l := &Lab{cache: t.TempDir(), releases: r.serve(t)}
			if _, err := l.Tool("terraform"); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want an error about the %s", err, test.want)
			}
			if left, _ := filepath.Glob(filepath.Join(l.cache, "*", "*")); len(left) > 0 {
				t.Errorf("left in the cache: %v", left)
			}
		})
	}
}

type verdict string

func (v *verdict) Skip(args ...any)  { *v = verdict("skip: " + fmt.Sprint(args...)) }
func (v *verdict) Fatal(args ...any) { *v = verdict("fail: " + fmt.Sprint(args...)) }

func TestOnlyAMissingToolOutsideCISkips(t *testing.T) {
	const advice = "opentofu=1.11.5 comes from conda-forge: install micromamba, mamba or conda and put it on PATH"
	for _, test := range []struct {
		ci, spec string
		want     verdict
	}{
		{"", "opentofu", "skip: " + advice},
		{"true", "opentofu", "fail: " + advice},
		{"", "opentofu=0.1", "fail: opentofu=0.1 is not pinned in internal/lab/tools.go"},
	} {
		t.Setenv("CI", test.ci)
		_, err := (&Lab{cache: t.TempDir()}).Tool(test.spec)
		var got verdict
		if Check(&got, err); got != test.want {
			t.Errorf("CI=%s, %s: got %q, want %q", test.ci, test.spec, got, test.want)
		}
	}
}
