package rules

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/lab"
	"github.com/tfshim/tfshim/internal/value"
)

// openAPISchema is a definition or a property in the API server's OpenAPI document.
type openAPISchema struct {
	Ref        string `json:"$ref"`
	Type       string
	Properties map[string]openAPISchema
	Items      *openAPISchema
	Values     *openAPISchema `json:"additionalProperties"`
	ListType   string         `json:"x-kubernetes-list-type"`
	ListKeys   []string       `json:"x-kubernetes-list-map-keys"`
	MapType    string         `json:"x-kubernetes-map-type"`
	Kinds      []kubeKind     `json:"x-kubernetes-group-version-kind"`
}

func (s openAPISchema) mergesItems() bool { return s.ListType == "map" || s.ListType == "set" }

func (s openAPISchema) isQuantity() bool {
	return strings.HasSuffix(s.Ref, ".Quantity") || s.Values != nil && s.Values.isQuantity()
}

type kubeKind struct {
	Group, Version, Kind string
	fields               []kubeField
}

func (k kubeKind) apiVersion() string { return path.Join(k.Group, k.Version) }

// collection is right for the kinds that hold a pod spec.
func (k kubeKind) collection() string {
	root := "/apis"
	if k.Group == "" {
		root = "/api"
	}
	return path.Join(root, k.apiVersion(), "namespaces/default", strings.ToLower(k.Kind)+"s")
}

// kubeField is a place in a kind, with its path as kubernetes_manifest has it.
type kubeField struct {
	openAPISchema
	kind string
	path cty.Path
	// declaration is the same wherever a type is used.
	declaration string
	// inAtomic says that the server replaces something above it whole.
	inAtomic bool
}

func (f kubeField) String() string { return f.kind + "'s " + value.PathName(f.path) }

type definitions map[string]openAPISchema

func builtInKinds(t *testing.T, kube *lab.Kube) []kubeKind {
	all := ask[struct{ Definitions definitions }](t, kube, http.MethodGet, "/openapi/v2", "").Definitions
	var kinds []kubeKind
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if root := all[name]; len(root.Kinds) == 1 && strings.HasSuffix(root.Properties["metadata"].Ref, ".ObjectMeta") {
			kind := root.Kinds[0]
			delete(root.Properties, "status")
			kind.fields = all.fields(kubeField{openAPISchema: root, kind: kind.Kind, path: cty.GetAttrPath("object"), declaration: name})
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// fields returns f and all below it, but for the one type that holds itself.
func (d definitions) fields(f kubeField) []kubeField {
	holder := f.declaration
	if f.Ref != "" {
		holder = path.Base(f.Ref)
		f.Type, f.Properties, f.MapType = d[holder].Type, d[holder].Properties, cmp.Or(f.MapType, d[holder].MapType)
	}
	fields := []kubeField{f}
	if strings.HasSuffix(holder, ".JSONSchemaProps") {
		return fields
	}
	inAtomic := f.inAtomic || f.MapType == "atomic" || f.Type == "array" && !f.mergesItems()
	if f.Items != nil {
		fields = append(fields, d.fields(kubeField{*f.Items, f.kind, f.path.IndexInt(0), holder + "[]", inAtomic})...)
	}
	for _, name := range slices.Sorted(maps.Keys(f.Properties)) {
		fields = append(fields, d.fields(kubeField{f.Properties[name], f.kind, f.path.GetAttr(name), holder + "." + name, inAtomic})...)
	}
	return fields
}

func ask[T any](t *testing.T, kube *lab.Kube, method, path, content string) T {
	request, err := http.NewRequest(method, kube.URL+path, strings.NewReader(content))
	lab.Check(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := kube.Client.Do(request)
	lab.Check(t, err)
	defer func() { _ = response.Body.Close() }()
	var body T
	lab.Check(t, json.NewDecoder(response.Body).Decode(&body))
	return body
}
