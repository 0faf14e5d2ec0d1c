package fighter

import "unsafe"

// Technique: bulk copies. State that is plain data in flat arrays is saved
// with one copy an array. per_object.go is the other way.

// bytesOfSlice views s as bytes. T must have no pointers and no padding.
func bytesOfSlice[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0]))
}

func (a *archive) copyBytes(live []byte) {
	switch {
	case !a.loading:
		a.data = append(a.data, live...)
	case len(a.data) < len(live):
		a.misfit = true
	default:
		a.data = a.data[copy(live, a.data):]
	}
}
