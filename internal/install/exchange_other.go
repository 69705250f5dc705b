//go:build !linux && !darwin

package install

import "errors"

func exchange(_, _ string) error {
	return errors.ErrUnsupported
}
