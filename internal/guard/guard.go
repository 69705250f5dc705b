// Package guard keeps a bug of ours from ending the process that holds a provider's reply.
package guard

import (
	"fmt"
	"runtime"
	"strings"
)

// Run turns a panic into an error that says where it was. What a panic says can hold a value.
func Run(work func()) (err error) {
	defer func() {
		if recover() == nil {
			return
		}
		callers := make([]uintptr, 32)
		frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
		frame, more := frames.Next()
		for more && !strings.Contains(frame.Function, "tfshim/tfshim/") {
			frame, more = frames.Next()
		}
		err = fmt.Errorf("a panic in %s, line %d; please report this bug in tfshim", frame.Function, frame.Line)
	}()
	work()
	return nil
}
