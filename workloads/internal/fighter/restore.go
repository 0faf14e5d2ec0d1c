package fighter

import "github.com/rbbench/rbbench/game"

// Technique: parallel restore. Pieces share no memory, so each can be a part
// that any worker restores and saves. What spans pieces waits for fixUp.

// piece is some of the state.
type piece struct {
	name     string
	cosmetic bool
	carry    func(*archive)
}

func (w *world) parts() (parts []game.Part) {
	pieces := w.pieces()
	if !w.parallelRestore {
		return []game.Part{w.part(piece{name: "world", carry: func(a *archive) {
			for _, p := range pieces {
				p.carry(a)
			}
		}})}
	}
	for _, p := range pieces {
		parts = append(parts, w.part(p))
	}
	return parts
}

func (w *world) part(p piece) game.Part {
	own := &struct {
		archive
		_ [128]byte // or workers would fight over the cache lines of their archives
	}{archive: archive{bulk: w.bulk}}
	return game.Part{
		Name: p.name, Cosmetic: p.cosmetic,
		Save: func(dst []byte) []byte { return own.save(dst, p.carry) },
		Load: func(src []byte) error { return own.load(src, p.carry) },
	}
}
