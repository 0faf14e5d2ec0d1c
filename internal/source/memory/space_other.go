//go:build !(linux && (amd64 || arm64))

package memory

import (
	"errors"
	"fmt"
	"runtime"
)

type steering struct{} //nolint:unused // Linux has one

func newSpace() (*space, error) {
	return nil, fmt.Errorf("it works only on Linux, on amd64 and arm64, and this is %s/%s: use a container or WSL, or give the library save and load", runtime.GOOS, runtime.GOARCH)
}

func (*space) steer(func())            {}
func markTouched(span, []byte)         {}
func (*space) mapRegion(int) error     { return errors.ErrUnsupported }
func mappings() ([]mapping, error)     { return nil, errors.ErrUnsupported }
func overwrite(uintptr, uintptr) error { return errors.ErrUnsupported }
