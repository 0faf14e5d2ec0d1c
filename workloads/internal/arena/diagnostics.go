package arena

import (
	"hash/crc32"

	"github.com/rbbench/rbbench/game"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum leaves out the histories, whose layout follows the targets switch.
// They hold only copies of what was hashed in earlier frames, and a fault in
// one shows in the digest of the first shot that it changes.
func (w *world) checksum() uint64 {
	state := bytesOf(w.players)
	return uint64(crc32.Checksum(state, castagnoli))<<32 | uint64(crc32.ChecksumIEEE(state))
}

func (w *world) dump(dst []byte) []byte {
	return game.AppendDump(dst, &struct{ players []player }{w.players})
}

// fencepost notes a checksum of state, which no other task may be writing.
func fencepost[T any](f *game.Frame, name string, state []T) {
	if f.Verifying() {
		f.Fencepost(name, uint64(crc32.Checksum(bytesOf(state), castagnoli)))
	}
}
