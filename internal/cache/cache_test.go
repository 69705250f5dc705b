package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestKeysKeepPartsApart(t *testing.T) {
	if KeyOf("ab", "c") == KeyOf("a", "bc") {
		t.Error("two lists have one key")
	}
}

func TestAnyDamageIsAMiss(t *testing.T) {
	dir, key := Dir(t.TempDir()), KeyOf("k")
	dir.Put(key, []byte("value"))
	if got, ok := dir.Get(key); !ok || string(got) != "value" {
		t.Fatalf("got %q, %v", got, ok)
	}
	whole, err := os.ReadFile(dir.path(key))
	must(t, err)
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{whole[:i], flipped} {
			must(t, os.WriteFile(dir.path(key), damaged, 0o600))
			if got, ok := dir.Get(key); ok {
				t.Errorf("%q gave %q", damaged, got)
			}
		}
	}
	must(t, os.WriteFile(dir.path(KeyOf("other")), whole, 0o600))
	if _, ok := dir.Get(KeyOf("other")); ok {
		t.Error("an entry under another's name was a hit")
	}
}

func TestUnusableFolderKeepsNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	for _, dir := range []Dir{"", Dir(file)} {
		dir.Put(KeyOf("k"), []byte("value"))
		if _, ok := dir.Get(KeyOf("k")); ok {
			t.Errorf("%q kept an entry", dir)
		}
	}
}

func TestTrimDropsTheLeastRecentlyUsedOfOurOwn(t *testing.T) {
	dir := Dir(t.TempDir())
	theirs := filepath.Join(string(dir), "tfshim-notes.txt")
	must(t, os.WriteFile(theirs, make([]byte, 10*blockSize), 0o600))
	for i := range 4 {
		dir.Put(KeyOf(strconv.Itoa(i)), []byte("value"))
		must(t, os.Chtimes(dir.path(KeyOf(strconv.Itoa(i))), time.Time{}, time.Unix(int64(1000+i), 0)))
	}
	dir.Get(KeyOf("0"))
	dir.trim(2 * blockSize)
	for i, want := range []bool{true, false, false, true} {
		if _, ok := dir.Get(KeyOf(strconv.Itoa(i))); ok != want {
			t.Errorf("entry %d kept: %v", i, ok)
		}
	}
	_, err := os.Stat(theirs)
	must(t, err)
}

func TestReadersSeeWholeEntries(t *testing.T) {
	dir, key := Dir(t.TempDir()), KeyOf("k")
	dir.Put(key, make([]byte, 1<<16))
	var group sync.WaitGroup
	for writer := range 4 {
		group.Go(func() {
			for range 10 {
				dir.Put(key, bytes.Repeat([]byte{byte(writer)}, 1<<16))
				if got, ok := dir.Get(key); !ok || bytes.Count(got, got[:1]) != 1<<16 {
					t.Error("an entry was missing or mixed")
				}
			}
		})
	}
	group.Wait()
}
