package launch

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"testing"

	"google.golang.org/grpc"

	"github.com/tfshim/tfshim/proxy"
)

func TestAWriteReachesAServerThatHasClosedItsConnection(t *testing.T) {
	upstream := newPlugin(t, varReleased+"=5", varShortLived+"=1")
	connection, _, err := upstream.Connect()
	if err != nil {
		t.Fatal(err)
	}
	isUnlinked := func() bool {
		_, err := os.Lstat(upstream.socket.address.String())
		return errors.Is(err, fs.ErrNotExist)
	}
	if runtime.GOOS == "linux" && !isUnlinked() {
		t.Error("a kill would leave the socket behind")
	}
	caller := proxy.Proxy{Upstream: func() (grpc.ClientConnInterface, error) { return connection, nil }}
	// A connection that was dialed anew has resumed its session.
	for over := overFirst; over == overFirst; {
		reply, err := caller.Invoke(t.Context(), "/tfplugin5.Provider/ApplyResourceChange", nil)
		if err != nil {
			t.Fatal(err)
		}
		over = string(reply.Bytes())
	}
}
