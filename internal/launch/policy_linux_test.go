package launch

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestUpstreamKeepsThePolicyThatTheShimStartedWith(t *testing.T) {
	before, err := unix.SchedGetAttr(0, 0)
	if err != nil {
		t.Fatal(err)
	}
	want, wantOwn := before.Policy, before.Policy
	if inherited := inheritedPolicy(); inherited != nil {
		want, wantOwn = inherited.Policy, inherited.Policy
		if want == unix.SCHED_NORMAL {
			wantOwn = unix.SCHED_BATCH
		}
	}
	WaitForAFreeCore()
	if own, err := unix.SchedGetAttr(0, 0); err != nil || own.Policy != wantOwn {
		t.Fatalf("the shim's policy: %+v, %v", own, err)
	}
	// The program prints its policy, which is the 41st field, where a handshake should be.
	upstream := NewUpstream("/bin/sh", "", nil, NewOutput(t.Output()))
	upstream.command.Args = []string{"sh", "-c", `echo "policy $(cut -d ' ' -f 41 /proc/$$/stat)."`}
	defer upstream.Close()
	if _, _, err := upstream.Connect(); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("policy %d.", want)) {
		t.Error(err)
	}
}
