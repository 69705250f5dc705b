//go:build !tfshim_faults

package shim

func afterApply() {}
