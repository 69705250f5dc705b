package disk

import "os"

// tryLock never succeeds: Windows has no lock on a folder, so nothing is swept there.
func tryLock(string) (*os.File, bool) {
	return nil, false
}
