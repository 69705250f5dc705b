package rawio

import (
	"cmp"
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

type socket struct {
	net.Conn
	raw syscall.RawConn
}

// Socket returns the same connection, with raw reads and writes.
func Socket(connection net.Conn) (net.Conn, error) {
	system, ok := connection.(syscall.Conn)
	if !ok {
		return connection, nil
	}
	raw, err := system.SyscallConn()
	return socket{connection, raw}, err
}

func (s socket) Read(buffer []byte) (int, error) {
	size, err := transfer(s.raw.Read, syscall.SYS_READ, buffer)
	if err == nil && size == 0 && len(buffer) > 0 {
		return 0, io.EOF
	}
	return size, err
}

func (s socket) Write(data []byte) (int, error) { return writeAll(s.raw, data) }

// Write is file.Write with raw calls.
func Write(file *os.File, data []byte) error {
	raw, err := file.SyscallConn()
	if err == nil {
		_, err = writeAll(raw, data)
	}
	if err != nil {
		return &os.PathError{Op: "write", Path: file.Name(), Err: err}
	}
	return nil
}

func writeAll(raw syscall.RawConn, data []byte) (int, error) {
	written := 0
	for written < len(data) {
		size, err := transfer(raw.Write, syscall.SYS_WRITE, data[written:])
		if size == 0 {
			return written, cmp.Or(err, io.ErrShortWrite)
		}
		written += size
	}
	return written, nil
}

// transfer makes one read or write. untilDone waits for the socket, and keeps to its deadline, each time that the attempt returns false.
func transfer(untilDone func(attempt func(uintptr) bool) error, call uintptr, data []byte) (int, error) {
	var size uintptr
	var errno syscall.Errno
	err := untilDone(func(descriptor uintptr) bool {
		for {
			size, _, errno = syscall.RawSyscall(call, descriptor, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
			if errno != syscall.EINTR {
				return errno != syscall.EAGAIN
			}
		}
	})
	switch {
	case err != nil:
		return 0, err
	case errno != 0:
		return 0, errno
	default:
		return int(size), nil
	}
}
