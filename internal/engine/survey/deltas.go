package survey

import (
	"bytes"

	"github.com/rbbench/rbbench/result"
)

// undoLog holds what some blocks were before a save.
type undoLog struct {
	offsets []int
	old     []byte
}

// save brings image up to date with now, and keeps what it overwrites.
func (u *undoLog) save(image, now []byte) {
	u.offsets, u.old = u.offsets[:0], u.old[:0]
	size := min(len(image), len(now))
	for from := 0; from < size; from += result.DeltaBlock {
		to := min(from+result.DeltaBlock, size)
		if !bytes.Equal(image[from:to], now[from:to]) {
			u.offsets, u.old = append(u.offsets, from), append(u.old, image[from:to]...)
			copy(image[from:to], now[from:to])
		}
	}
}

// undo puts image back as it was before the save.
func (u *undoLog) undo(image []byte) {
	for i, from := range u.offsets {
		copy(image[from:], u.old[i*result.DeltaBlock:min(len(u.old), (i+1)*result.DeltaBlock)])
	}
}
