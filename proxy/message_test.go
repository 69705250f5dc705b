package proxy

import (
	"slices"
	"testing"
)

func TestMessagesAreEqualHoweverTheyAreCut(t *testing.T) {
	cut := func(text string, size int) Message {
		return append(Message{nil}, slices.Collect(slices.Chunk([]byte(text), size))...)
	}
	texts := []string{"", "abcdefg", "abcdef", "xbcdefg", "abcdefx"}
	for _, one := range texts {
		for _, other := range texts {
			for sizes := range 64 {
				if a, b := cut(one, 1+sizes%8), cut(other, 1+sizes/8); a.Equal(b) != (one == other) {
					t.Errorf("%q and %q: equal is %t", a, b, a.Equal(b))
				}
			}
		}
	}
}
