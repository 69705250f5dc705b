//go:build !linux

package rawio

import (
	"net"
	"os"
)

// Socket returns the connection as it is: only Linux lets a program make system calls without the system's library.
func Socket(connection net.Conn) (net.Conn, error) { return connection, nil }

// Write is file.Write.
func Write(file *os.File, data []byte) error {
	_, err := file.Write(data)
	return err
}
