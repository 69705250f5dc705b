package mask

import "bytes"

func testKey() Key { return bytes.Repeat([]byte{7}, KeySize) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
