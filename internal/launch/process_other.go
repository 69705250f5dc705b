//go:build !linux

package launch

import "os/exec"

// dieWithParent has no counterpart here: if the shim is killed outright, upstream lives on, as a bare provider does when core is killed.
func dieWithParent(*exec.Cmd) {}
