package trace

import (
	"bytes"

	"github.com/tfshim/tfshim/internal/mask"
)

func testKey() mask.Key { return bytes.Repeat([]byte{7}, mask.KeySize) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
