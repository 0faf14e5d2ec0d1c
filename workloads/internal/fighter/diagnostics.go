package fighter

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/game"
)

// checksum hashes the live state and not a snapshot, whose bytes depend on the
// techniques.
func (w *world) checksum() (sum uint64) {
	for _, state := range [...][]byte{bytesOfSlice(just(&w.duel)), bytesOfSlice(w.arrows), bytesOfSlice(w.stones), bytesOfSlice(w.floor)} {
		sum = bits.RotateLeft64(sum, 1) ^ xxh3.Hash(state)
	}
	return sum
}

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
		f.Fencepost(name, xxh3.Hash(bytesOfSlice(just(state))))
	}
}

// observeHit reports one case of a rate, which is then their mean.
func observeHit(f *game.Frame, name string, hit bool) {
	if hit {
		f.Observe(name, 1)
	} else {
		f.Observe(name, 0)
	}
}
