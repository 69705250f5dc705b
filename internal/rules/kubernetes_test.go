package rules

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/lab"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// TestKubernetes holds the facts and the presets against every field of every kind that a real API server has.
func TestKubernetes(t *testing.T) {
	l, err := lab.New()
	lab.Check(t, err)
	kube, err := l.StartKube("")
	lab.Check(t, err)
	t.Cleanup(kube.Close)
	kinds := builtInKinds(t, kube)

	t.Run("what the facts call merged, the server merges by that key", func(t *testing.T) {
		eachField(t, "kubernetes/facts", kinds, checkMerging)
	})
	t.Run("what the preset calls a quantity is one", func(t *testing.T) {
		eachField(t, "kubernetes/manifest-quantities", kinds, func(t *testing.T, _ kubeKind, f kubeField, verbs []*normalize.Verb) {
			if len(verbs) > 0 && !f.isQuantity() {
				t.Errorf("%s holds no quantity", f)
			}
		})
	})
	t.Run("what the preset calls dropped, the server drops", func(t *testing.T) {
		reflectWrites(t, kube)
		checked := map[string]bool{}
		eachField(t, "kubernetes/manifest-empty-values", kinds, func(t *testing.T, kind kubeKind, f kubeField, verbs []*normalize.Verb) {
			if len(verbs) == 0 || checked[f.declaration] {
				return
			}
			checked[f.declaration] = true
			if stored, answered := storedWhenEmpty(t, kube, kind, f); stored || !answered {
				t.Errorf("%s: stored = %t, answered = %t", f, stored, answered)
			}
		})
		if len(checked) == 0 {
			t.Error("the preset names no field")
		}
	})
}

// eachField shows every field with the verbs that name it. Each path of a verb that applied must have named one.
func eachField(t *testing.T, name string, kinds []kubeKind, check func(*testing.T, kubeKind, kubeField, []*normalize.Verb)) {
	preset, err := FindPreset(name)
	lab.Check(t, err)
	file, err := preset.Parse()
	lab.Check(t, err)
	used := map[string]bool{}
	for _, kind := range kinds {
		manifest := cty.ObjectVal(map[string]cty.Value{"apiVersion": cty.StringVal(kind.apiVersion()), "kind": cty.StringVal(kind.Kind)})
		var verbs []*normalize.Verb
		for _, rule := range file.Providers[0].Rules {
			if rule.Types == "kubernetes_manifest" && (rule.When == nil || rule.When.Judge(map[string]cty.Value{"manifest": manifest}).True()) {
				verbs = append(verbs, rule.Verbs...)
			}
		}
		for _, f := range kind.fields {
			var naming []*normalize.Verb
			for _, verb := range verbs {
				for _, path := range verb.Paths {
					if path.Names(f.path) {
						naming, used[path.String()] = append(naming, verb), true
					}
				}
			}
			check(t, kind, f, naming)
		}
	}
	for _, rule := range file.Providers[0].Rules {
		for _, verb := range rule.Verbs {
			for _, path := range verb.Paths {
				forOthers := rule.Types != "kubernetes_manifest" || rule.When != nil && strings.Contains(rule.When.Text, `!contains(["v1"`)
				if !used[path.String()] && !forOthers {
					t.Errorf("%s names no field of a built-in kind", path)
				}
			}
		}
	}
}

// checkMerging lets the facts be too careful, which makes Terraform a co-owner. The other mistake loses data.
func checkMerging(t *testing.T, kind kubeKind, f kubeField, verbs []*normalize.Verb) {
	// The server or a node writes these kinds.
	if f.inAtomic || slices.Contains([]string{"Binding", "CSINode", "CSIStorageCapacity", "ComponentStatus", "Event", "VolumeAttachment"}, kind.Kind) {
		return
	}
	says := func(name normalize.Name) bool {
		return slices.ContainsFunc(verbs, func(verb *normalize.Verb) bool { return verb.Name == name })
	}
	if f.MapType == "atomic" && !says(normalize.Atomic) {
		t.Errorf("the server replaces %s whole, and the facts do not say so", f)
	}
	if f.Type != "array" || !says(normalize.Merged) {
		return
	}
	key := []string{"name"}
	if i := slices.IndexFunc(verbs, func(verb *normalize.Verb) bool { return verb.Name == normalize.Items }); i >= 0 {
		key = nil
		for _, part := range verbs[i].Key {
			key = append(key, strings.Join(part, "."))
		}
	}
	// A Service with several ports must name them, and it keeps a node port with its name.
	byName := kind.Kind == "Service" && value.PathName(f.path) == "object.spec.ports"
	switch {
	case !f.mergesItems():
		t.Errorf("the server replaces %s whole, and the facts call it merged", f)
	case f.ListType == "map" && !slices.Equal(key, f.ListKeys) && !byName:
		t.Errorf("the key of %s is %q, and the facts have %q", f, f.ListKeys, key)
	}
}

const reflected = "reflected:"

// reflectWrites has the server refuse each create with the object that it would have gone on to validate and store.
// So a field can be tried by itself, in an object that lacks all else.
func reflectWrites(t *testing.T, kube *lab.Kube) {
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct {
			Request struct {
				UID    string
				Object json.RawMessage
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			t.Error(err)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": {"uid": ` +
			quoted(review.Request.UID) + `, "status": {"message": ` + quoted(reflected+string(review.Request.Object)) + `}}}`))
	}))
	t.Cleanup(webhook.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	post(t, kube, "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations", `{"metadata": {"name": "reflect"}, "webhooks": [{
		"name": "reflect.tfshim.test", "sideEffects": "None", "admissionReviewVersions": ["v1"],
		"clientConfig": {"url": `+quoted(webhook.URL)+`, "caBundle": `+quoted(authority)+`},
		"rules": [{"operations": ["CREATE"], "apiGroups": ["", "apps", "batch"], "apiVersions": ["v1"], "resources": ["*"], "scope": "Namespaced"}]}]}`)
	for deadline := time.Now().Add(time.Minute); !strings.Contains(post(t, kube, "/api/v1/namespaces/default/pods", "{}"), reflected); {
		if time.Now().After(deadline) {
			t.Fatal("the server never called the webhook")
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func storedWhenEmpty(t *testing.T, kube *lab.Kube, kind kubeKind, f kubeField) (stored, answered bool) {
	body := map[string]string{"string": `""`, "boolean": "false", "integer": "0", "array": "[]", "object": "{}"}[f.Type]
	for _, step := range slices.Backward(f.path[1:]) {
		if key, ok := value.StepKey(step); ok {
			body = "{" + quoted(key) + ":" + body + "}"
		} else {
			body = "[" + body + "]"
		}
	}
	_, object, answered := strings.Cut(post(t, kube, kind.collection(), body), reflected)
	rest := json.RawMessage(object)
	for _, step := range f.path[1:] {
		var entries map[string]json.RawMessage
		var items []json.RawMessage
		if key, ok := value.StepKey(step); ok && json.Unmarshal(rest, &entries) == nil {
			rest = entries[key]
		} else if json.Unmarshal(rest, &items) == nil && len(items) == 1 {
			rest = items[0]
		} else {
			return false, false
		}
	}
	return rest != nil, answered
}

// post returns the message of the server's refusal.
func post(t *testing.T, kube *lab.Kube, path, body string) string {
	return ask[struct{ Message string }](t, kube, http.MethodPost, path, body).Message
}

func quoted[T string | []byte](text T) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}
