package plaintext

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestNewReader(t *testing.T) {
	long := strings.Repeat("x", 4096) + "\ufeff" + strings.Repeat("y", 9000) + "\n"
	for name, test := range map[string]struct{ saved, want string }{
		"an empty file is empty":                  {"", ""},
		"a file shorter than a mark is whole":     {"a", "a"},
		"line ends stay as they are":              {"a\r\nb\nc", "a\r\nb\nc"},
		"the mark of UTF-8 is dropped":            {"\ufeffa\n", "a\n"},
		"joined files lose each mark":             {"\ufeffa\n\ufeffb\n", "a\nb\n"},
		"a mark inside a line is text":            {"a\ufeffb", "a\ufeffb"},
		"a mark deep inside a long line is text":  {long + "\ufeffa", long + "a"},
		"little-endian UTF-16 becomes UTF-8":      {"\xff\xfe\xe9\x00\r\x00\n\x00", "é\r\n"},
		"big-endian UTF-16 becomes UTF-8":         {"\xfe\xff\x00\xe9\x00\n", "é\n"},
		"bytes that are not UTF-8 pass unchanged": {"a\xff\x00b", "a\xff\x00b"},
	} {
		if err := iotest.TestReader(NewReader(iotest.HalfReader(strings.NewReader(test.saved))), []byte(test.want)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAFailureComesAfterTheTextBeforeIt(t *testing.T) {
	failure := errors.New("the disk failed")
	text, err := io.ReadAll(NewReader(io.MultiReader(strings.NewReader("first\nsec"), iotest.ErrReader(failure))))
	if string(text) != "first\nsec" || !errors.Is(err, failure) {
		t.Errorf("got %q and %v", text, err)
	}
}
