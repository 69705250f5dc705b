//go:build !linux

package launch

import (
	"net"
	"os"
)

func holdPath(net.Addr) *os.File { return nil }
