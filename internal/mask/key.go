package mask

import "crypto/rand"

// KeySize is the length of a Key in bytes.
const KeySize = 32

// Key makes digests. Without the key, nobody can test a guess against a digest.
type Key []byte

// NewKey returns a random key.
func NewKey() Key {
	k := make(Key, KeySize)
	_, _ = rand.Read(k) // It never fails.
	return k
}

// Name tells one key from another without giving either away.
func (k Key) Name() string { return string(newMasker(k).digest("the key's name"))[1:] }

// Token returns the token that a trace under this key has for a masked text.
func (k Key) Token(text string) Token { return newMasker(k).token(text) }
