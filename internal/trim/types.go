package trim

import (
	"bytes"
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"
)

// Types is the set of types whose schemas core gets whole. The nil Types holds every type.
//
// A type is in use if its name is a word anywhere in the configuration, whichever provider it belongs to. So the set
// does not depend on local names, aliases, override files or kinds of block that are newer than this build.
// Words are kept as checksums, since a word can be a secret. Two words with one checksum only keep a schema more.
type Types map[uint32]bool

// Keeps reports whether a type's schema stays whole. A name that the search for words could miss always does.
func (t Types) Keeps(name string) bool {
	searchable := strings.Contains(name, "_") && !strings.ContainsFunc(name, endsWord)
	return t == nil || !searchable || t[crc32.ChecksumIEEE([]byte(name))]
}

// codePoint is an escape with which HCL and JSON can spell any letter of a label.
var codePoint = regexp.MustCompile(`\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}`)

func (t Types) addWords(text []byte) {
	text = codePoint.ReplaceAllFunc(text, func(escape []byte) []byte {
		letter, _, _, _ := strconv.UnquoteChar(string(escape), '"')
		return []byte(string(letter))
	})
	for word := range bytes.FieldsFuncSeq(text, endsWord) {
		if bytes.IndexByte(word, '_') >= 0 {
			t[crc32.ChecksumIEEE(word)] = true
		}
	}
}

func endsWord(r rune) bool {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		return false
	default:
		return r != '_'
	}
}
