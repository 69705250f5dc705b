// Package panics keeps a bug of ours from ending the process that holds a provider's reply.
package panics

import (
	"fmt"
	"runtime"
	"strings"
)

// Catch runs work, and turns a panic into an error that names its place in the code.
// The error leaves out what the panic said, since that can hold a value.
func Catch(work func()) (err error) {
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
