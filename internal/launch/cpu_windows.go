package launch

import (
	"time"

	"golang.org/x/sys/windows"
)

func cpuTime() time.Duration {
	var created, ended, kernel, user windows.Filetime
	// It fails only on a bad handle.
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &ended, &kernel, &user)
	return durationOf(kernel) + durationOf(user)
}

// durationOf is for an amount of time. Filetime.Nanoseconds is for a date, and subtracts the epoch.
func durationOf(t windows.Filetime) time.Duration {
	const unit = 100 * time.Nanosecond
	return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * unit
}
