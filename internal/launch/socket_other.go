//go:build !linux

package launch

import "net"

// withRawCalls has no counterpart here: only Linux lets a program make system calls without the system's library.
func withRawCalls(connection net.Conn) (net.Conn, error) { return connection, nil }
