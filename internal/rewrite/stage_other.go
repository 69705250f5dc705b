//go:build !linux

package rewrite

import "os"

func stage(path string, fill func(*os.File) error) error { return stageByName(path, fill) }
