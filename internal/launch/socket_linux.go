package launch

import (
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// holdPath returns nil for a TCP address, and where /proc is not mounted.
func holdPath(address net.Addr) *os.File {
	if address.Network() != "unix" {
		return nil
	}
	held, err := os.OpenFile(address.String(), unix.O_PATH, 0)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(pathThrough(held)); err != nil {
		_ = held.Close()
		return nil
	}
	return held
}
