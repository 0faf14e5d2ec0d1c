package bench

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// block is some of a part's state, in KiB. A frame writes to one word in each stretch of
// every bytes, and within a second to all of it. With every at 0 it never changes.
type block struct {
	kib, every int
	// word is the size of the numbers in which it is written one by one, or 0 for a copy.
	word int
	// Of each element, only the first hot bytes ever change. Leaving out splits the array in two.
	element, hot int
	// grows makes it a list, whose length goes round from half of the size to all of it.
	grows bool
}

// stateShape is a game's parts.
type stateShape struct {
	name  string
	parts [][]block
	// sweep is how many KiB of other memory a step reads, which pushes the state out of the caches.
	sweep int
}

// memory is a block in play.
type memory struct {
	block
	bytes []byte
	used  int
}

func (m *memory) step(frame int) {
	if m.grows {
		m.used = len(m.bytes) / 2 / 64 * (64 + frame%64) &^ 7
	}
	switch {
	case m.element > 0:
		for at := 0; at < m.used; at += m.element {
			m.bytes[at+frame*8%m.hot]++
		}
	case m.every > 0:
		// A window moves through each stretch, and touches every cache line that it passes.
		const frames = 48
		window := max(8, m.every/frames)
		for at := frame * window % m.every; at < m.used; at += m.every {
			for i := at; i < min(at+window, m.used); i += 8 {
				m.bytes[i]++
			}
		}
	}
}

func (m *memory) save(dst []byte) []byte {
	if m.grows {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(m.used))
	}
	switch b := m.bytes[:m.used]; m.word {
	case 0:
		return append(dst, b...)
	case 4:
		for ; len(b) >= 4; b = b[4:] {
			dst = binary.BigEndian.AppendUint32(dst, binary.LittleEndian.Uint32(b))
		}
	default:
		for ; len(b) >= 2; b = b[2:] {
			dst = binary.BigEndian.AppendUint16(dst, binary.LittleEndian.Uint16(b))
		}
	}
	return dst
}

func (m *memory) load(src []byte) (rest []byte) {
	if m.grows {
		m.used, src = int(binary.LittleEndian.Uint64(src)), src[8:]
	}
	switch b := m.bytes[:m.used]; m.word {
	case 0:
		copy(b, src)
	case 4:
		for i := 0; i < len(b); i += 4 {
			binary.LittleEndian.PutUint32(b[i:], binary.BigEndian.Uint32(src[i:]))
		}
	default:
		for i := 0; i < len(b); i += 2 {
			binary.LittleEndian.PutUint16(b[i:], binary.BigEndian.Uint16(src[i:]))
		}
	}
	return src[m.used:]
}

// wholePart saves its blocks one after another.
type wholePart []*memory

func (p wholePart) save(dst []byte) []byte {
	for _, m := range p {
		dst = m.save(dst)
	}
	return dst
}

func (p wholePart) load(src []byte) error {
	for _, m := range p {
		src = m.load(src)
	}
	return nil
}

// deltaPart keeps one whole snapshot and a ring of logs. All that it gives rbbench is the
// snapshot's number.
type deltaPart struct {
	wholePart
	// live is the state's own memory if that is saved by copying, and else nil.
	live, scratch, image []byte
	logs                 [9]struct {
		offsets []int
		old     []byte
		size    int // of the snapshot before
	}
	newest, size int
	frame        *int
}

func (d *deltaPart) save(dst []byte) []byte {
	now := d.live
	if now == nil {
		d.scratch = d.wholePart.save(d.scratch[:0])
		now = d.scratch
	}
	if *d.frame != d.newest {
		d.newest = *d.frame
		log := &d.logs[d.newest%len(d.logs)]
		log.offsets, log.old, log.size = log.offsets[:0], log.old[:0], d.size
		d.size = len(now)
		for at := 0; at < len(now); at += result.DeltaBlock {
			block := now[at:min(at+result.DeltaBlock, len(now))]
			if was := d.image[at : at+result.DeltaBlock]; !bytes.Equal(was[:len(block)], block) {
				log.offsets, log.old = append(log.offsets, at), append(log.old, was...)
				copy(was, block)
			}
		}
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(d.newest))
}

func (d *deltaPart) load(src []byte) error {
	for wanted := int(binary.LittleEndian.Uint64(src)); d.newest > wanted; d.newest-- {
		log := &d.logs[d.newest%len(d.logs)]
		for i, at := range log.offsets {
			copy(d.image[at:], log.old[i*result.DeltaBlock:(i+1)*result.DeltaBlock])
		}
		d.size = log.size
	}
	return d.wholePart.load(d.image[:d.size])
}

// The changes that a shaped game can be made with.
const (
	leaveOut = "leave-out"
	deltas   = "deltas"
)

// newPart lays a part's blocks out in one piece of memory.
func newPart(name string, blocks []block, change string, frame *int) (game.Part, wholePart) {
	var size int
	for _, b := range blocks {
		size += b.kib << 10
	}
	state := make([]byte, size)
	for i := range state {
		state[i] = byte(i * 7 >> 3)
	}
	var all wholePart
	rest := state
	for _, b := range blocks {
		m := &memory{block: b, bytes: rest[:b.kib<<10]}
		rest = rest[len(m.bytes):]
		if change == leaveOut && b.element > 0 {
			m.bytes, m.element = m.bytes[:len(m.bytes)/b.element*b.hot], b.hot
		}
		if m.used = len(m.bytes); change != leaveOut || b.every > 0 || b.element > 0 {
			all = append(all, m)
		}
	}
	if change != deltas {
		return game.Part{Name: name, Save: all.save, Load: all.load}, all
	}
	d := &deltaPart{wholePart: all, image: all.save(nil), frame: frame}
	d.size, d.image = len(d.image), append(d.image, make([]byte, result.DeltaBlock)...)
	if !slices.ContainsFunc(blocks, func(b block) bool { return b.word > 0 || b.grows }) {
		d.live = state
	}
	return game.Part{Name: name, Save: d.save, Load: d.load}, all
}

func shapedGame() game.Workload {
	return game.Workload{
		Name: "shaped", Players: 2, InputSize: game.PadSize, Params: []game.Param{{Name: "shape"}, {Name: "change"}},
		New: func(s game.Setup) (game.Game, error) {
			shapes := slices.Concat(tunedShapes, untunedShapes)
			shape := shapes[slices.IndexFunc(shapes, func(shape stateShape) bool { return shape.name == s.Get("shape") })]
			var spec game.Spec
			var moving wholePart
			var next int // the frame that follows the live state
			for i, blocks := range shape.parts {
				part, memories := newPart(fmt.Sprint("part", i), blocks, s.Get("change"), &next)
				spec.Parts, moving = append(spec.Parts, part), append(moving, memories...)
			}
			other := bytes.Repeat([]byte{1}, shape.sweep<<10)
			spec.Step = func(f *game.Frame) {
				next = f.Number() + 1 + bytes.Count(other, []byte{0})
				for _, m := range moving {
					m.step(f.Number())
				}
			}
			// Each build hashes the same bytes, and few, so that only the saves differ.
			spec.Checksum = func() (sum uint64) {
				for _, m := range moving {
					if m.every > 0 || m.element > 0 {
						for i := 0; i < min(cmp.Or(m.hot, m.used), 4<<10); i += 8 {
							sum = sum*31 + uint64(m.bytes[i])
						}
					}
				}
				return sum
			}
			return game.New(spec)
		},
	}
}

func init() { games = append(games, shapedGame()) }
