package wire

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The samples are as saved plans hold them, and must never change.
func TestStoredEnvelopesOpen(t *testing.T) {
	want := Envelope{
		Private: []byte("{}"), Prior: map[string][]byte{"a": {0xa1, 'x'}},
		Shown: map[string][]byte{"a": {0xd4, 0, 0}}, Planned: map[string][]byte{"a": {0xc0}},
	}
	for version, sample := range map[int]string{
		1: "\x00tfshim envelope\x00" + "\x17\xad\xb4\x83" + `{"private":"e30=","prior":{"a":"oXg="},"shown":{"a":"1AAA"},"planned":{"a":"wA=="}}`,
		2: "\x00tfshim envelope\x00" + "\xcf\xa7\x75\x1a" + `{"version":2,"private":"e30=","prior":{"a":"oXg="},"shown":{"a":"1AAA"},"planned":{"a":"wA=="}}`,
		3: "\x00tfshim envelope\x00" + "\x95\xa4\xd5\xd5" + `{"version":3,"private":"e30=","prior":{"a":"oXg="},"shown":{"a":"1AAA"},"planned":{"a":"wA=="}}`,
	} {
		got, err := OpenEnvelope([]byte(sample))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("version %d: %v\n%s", version, err, diff)
		}
		if version == envelopeVersion && string(want.Seal()) != sample {
			t.Errorf("version %d is now written as %q", version, want.Seal())
		}
	}
}

func TestANewerEnvelopeIsRefused(t *testing.T) {
	if _, err := OpenEnvelope([]byte(envelopeMagic + "\xc1\xb2\x58\xe2" + `{"version":4,"planned":7}`)); !errors.Is(err, ErrNewerEnvelope) {
		t.Errorf("got %v", err)
	}
}
