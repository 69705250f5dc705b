//go:build !tfshim_faults

package repair

func afterApply() {}
