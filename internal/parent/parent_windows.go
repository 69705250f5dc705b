package parent

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func commandLine(pid int) []string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return nil
	}
	defer func() { _ = windows.CloseHandle(process) }()
	// The text follows its header, and has at most 32,767 characters.
	reply := new(struct {
		header windows.NTUnicodeString
		_      [1 << 15]uint16
	})
	if windows.NtQueryInformationProcess(process, windows.ProcessCommandLineInformation, unsafe.Pointer(reply), uint32(unsafe.Sizeof(*reply)), nil) != nil {
		return nil
	}
	words, _ := windows.DecomposeCommandLine(windows.UTF16ToString(reply.header.Slice()))
	return words
}

func programOf(pid int) string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return ""
	}
	defer func() { _ = windows.CloseHandle(process) }()
	path := make([]uint16, windows.MAX_LONG_PATH)
	size := uint32(len(path))
	if windows.QueryFullProcessImageName(process, 0, &path[0], &size) != nil {
		return ""
	}
	return windows.UTF16ToString(path[:size])
}

func startOf(pid int) (int64, bool) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return 0, false
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var start, exit, kernel, user windows.Filetime
	err = windows.GetProcessTimes(process, &start, &exit, &kernel, &user)
	return start.Nanoseconds(), err == nil
}
