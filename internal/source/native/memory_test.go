package native

import (
	"testing"

	"github.com/rbbench/rbbench/game"
)

func TestAChunkIsKnownByItsFirstIndex(t *testing.T) {
	for chunks := 1; chunks < 20; chunks++ {
		for length := range 50 {
			for chunk := range chunks {
				game.Task{Split: &game.Split{Chunks: chunks, Len: func() int { return length }, Run: func(_ *game.Frame, lo, _ int) {
					if got := chunkAt(lo, length, chunks); got != chunk {
						t.Errorf("of %d indexes in %d chunks, %d is in chunk %d, want %d", length, chunks, lo, got, chunk)
					}
				}}}.RunChunk(nil, chunk)
			}
		}
	}
}
