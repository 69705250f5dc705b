package state

import (
	"encoding/json"
	"testing"

	"github.com/tfshim/tfshim/internal/schema"
)

func TestIDForm(t *testing.T) {
	for name, test := range map[string]struct {
		instances []string
		want      string
	}{
		"two attributes and a separator":     {[]string{`{"id": "web:xl", "name": "web", "size": "xl"}`}, `"${name}:${size}"`},
		"a text that holds a separator":      {[]string{`{"id": "a-b/a", "name": "a-b", "size": "a"}`}, `"${name}/${size}"`},
		"instances that agree":               {[]string{`{"id": "a", "name": "a"}`, `{"id": "b", "name": "b"}`}, `"${name}"`},
		"instances that disagree":            {[]string{`{"id": "a", "name": "a"}`, `{"id": "b", "size": "b"}`}, ""},
		"a part that no attribute has":       {[]string{`{"id": "projects/web", "name": "web"}`}, ""},
		"a part that only the provider sets": {[]string{`{"id": "r1", "result": "r1"}`}, ""},
		"nothing but separators":             {[]string{`{"id": "-", "name": "web"}`}, ""},
		"no instance":                        {nil, ""},
	} {
		var s State
		for _, text := range test.instances {
			instance := Instance{Kind: schema.Resource, Type: "acme_thing"}
			if err := json.Unmarshal([]byte(text), &instance.attributes); err != nil {
				t.Fatal(err)
			}
			s.Instances = append(s.Instances, instance)
		}
		if got := NewDirectory(func() (State, error) { return s, nil }, nil).IDForm("acme_thing", acmeSchemas()["acme_thing"]); got != test.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
