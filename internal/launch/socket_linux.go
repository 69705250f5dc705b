package launch

import (
	"io"
	"net"
	"syscall"
	"unsafe"
)

// rawSocket reads and writes without telling Go's scheduler of the system calls, which is safe because Go's sockets never block.
// An ordinary system call in an idle process wakes the runtime's monitor thread, which then polls every 20 µs.
// The shim is idle before most messages, so that thread would take a seventh of the shim's CPU time.
type rawSocket struct {
	net.Conn
	raw syscall.RawConn
}

func withRawCalls(connection net.Conn) (net.Conn, error) {
	socket, ok := connection.(syscall.Conn)
	if !ok {
		return connection, nil
	}
	raw, err := socket.SyscallConn()
	return rawSocket{connection, raw}, err
}

func (s rawSocket) Read(buffer []byte) (int, error) {
	size, err := transfer(s.raw.Read, syscall.SYS_READ, buffer)
	if err == nil && size == 0 && len(buffer) > 0 {
		return 0, io.EOF
	}
	return size, err
}

func (s rawSocket) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		var size int
		size, err = transfer(s.raw.Write, syscall.SYS_WRITE, data[written:])
		written += size
	}
	return written, err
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
