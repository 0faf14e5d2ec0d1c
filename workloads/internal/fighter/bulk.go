package fighter

import (
	"fmt"
	"unsafe"

	"github.com/rbbench/rbbench/game"
)

// bytesOf views *v as bytes. T must have no pointers and no padding.
func bytesOf[T any](v *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v))
}

// bytesOfSlice is bytesOf for the elements of s.
func bytesOfSlice[T any](s []T) []byte {
	if len(s) == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), uintptr(len(s))*unsafe.Sizeof(s[0]))
}

// gameplayPart saves and loads live with one copy each.
func gameplayPart(name string, live []byte) game.Part {
	return game.Part{
		Name: name,
		Save: func(dst []byte) []byte { return append(dst, live...) },
		Load: func(src []byte) error {
			if len(src) != len(live) {
				return fmt.Errorf("the snapshot has %d bytes: want %d, from a game with the same parameters", len(src), len(live))
			}
			copy(live, src)
			return nil
		},
	}
}

func cosmeticPart(name string, live []byte) game.Part {
	p := gameplayPart(name, live)
	p.Cosmetic = true
	return p
}
