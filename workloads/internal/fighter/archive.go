package fighter

import (
	"errors"
	"unsafe"
)

// archive carries state into a snapshot or out of it. One function a type
// serves both ways, so that saving and loading cannot disagree.
type archive struct {
	loading bool
	bulk    bool
	data    []byte // what is saved so far, or is left to load
	misfit  bool
}

// object is a type that can be saved.
type object[T any] interface {
	*T
	serialise(*archive)
}

// carry saves or loads items.
func carry[T any, P object[T]](a *archive, items []T) {
	if a.bulk {
		a.copyBytes(bytesOfSlice(items))
	} else {
		each[T, P](a, items)
	}
}

// just makes a slice of one object.
func just[T any](v *T) []T { return unsafe.Slice(v, 1) }

func (a *archive) save(dst []byte, state func(*archive)) []byte {
	a.loading, a.data = false, dst
	state(a)
	return a.data
}

var errMisfit = errors.New("the snapshot has another size: want one from a game with the same parameters")

func (a *archive) load(src []byte, state func(*archive)) error {
	a.loading, a.data, a.misfit = true, src, false
	state(a)
	if a.misfit || len(a.data) > 0 {
		return errMisfit
	}
	return nil
}
