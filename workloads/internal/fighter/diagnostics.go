package fighter

import (
	"hash/crc32"

	"github.com/rbbench/rbbench/game"
)

// dump writes the gameplay state, each field under the name of its part.
func (w *world) dump(dst []byte) []byte {
	return game.AppendDump(dst, &struct {
		duel   *duel
		arrows []arrow
		rubble []stone
		floor  []fix
	}{&w.duel, w.arrows, w.stones, w.floor})
}

// fencepost notes a checksum of *state, which no other task may be writing.
func fencepost[T any](f *game.Frame, name string, state *T) {
	if f.Verifying() {
		f.Fencepost(name, uint64(crc32.ChecksumIEEE(bytesOf(state))))
	}
}
