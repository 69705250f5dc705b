package wire

import (
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// StatusText returns what upstream said in the status that it gave in place of a reply.
func StatusText(err error) string { return status.Convert(err).Message() }

// IsBrokenOff reports whether a call's error says that upstream has crashed or that the call was given up.
func IsBrokenOff(err error) bool {
	code := status.Code(err)
	return code == codes.Unavailable || code == codes.Canceled
}
