package state

import (
	"testing"

	"github.com/tfshim/tfshim/internal/schema"
)

func TestSecretsThatStateDoesNotMark(t *testing.T) {
	s := stateOf(t, "", resource("acme_thing.user", `"attributes": {"password": "is brave-otter", "tokens": {"a": "calm-heron"}, "note": "plain-finch"}`))
	for _, test := range []struct {
		name    string
		schemas schema.Provider
		want    map[string]bool
	}{
		{"the schema says which are secret", acmeSchemas(), map[string]bool{"brave-otter": true, "calm-heron": true, "plain-finch": false}},
		{"with no schema any value may be", nil, map[string]bool{"brave-otter": true, "plain-finch": true, "other-wren": false}},
	} {
		known := s.WithSecretsOfSchemas(func(string) schema.Provider { return test.schemas })
		for id, want := range test.want {
			if got := known.isUsedAsSecret(id); got != want {
				t.Errorf("%s: %s is a secret: %t", test.name, id, got)
			}
		}
	}
}
