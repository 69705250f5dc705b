//go:build !linux

package launch

import "os/exec"

// dieWithParent has no counterpart here: if the shim is killed outright, upstream lives on, as it does when core is.
func dieWithParent(*exec.Cmd) {}
