package network

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAStaleSlotIsNeverRead(t *testing.T) {
	const size = 24
	b := newJitterBuffer(size)
	if _, found := b.take(); found {
		t.Fatal("a slot that was never written passed for frame 0")
	}
	for frame := 1; frame <= size; frame++ {
		b.put(frame, []byte{byte(frame)})
	}
	for frame := 1; frame <= 3*size; frame++ {
		if input, found := b.take(); found != (frame <= size) || found && input[0] != byte(frame) || !found && input != nil {
			t.Fatalf("frame %d: got %v, %v", frame, input, found)
		}
	}
}

func TestTheJitterBufferAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{1, 2, 24} {
		b, held, next := newJitterBuffer(size), map[int]bool{}, 0
		for range 20_000 {
			if random.IntN(4) == 0 {
				if input, found := b.take(); found != held[next] || found && string(input) != strconv.Itoa(next) {
					t.Fatalf("size %d, frame %d: got %q, %v", size, next, input, found)
				}
				delete(held, next)
				next++
				continue
			}
			frame, want := max(0, next-size+random.IntN(3*size)), inTime
			switch {
			case frame < next:
				want = tooLate
			case frame >= next+size:
				want = tooEarly
			default:
				held[frame] = true
			}
			if got := b.put(frame, []byte(strconv.Itoa(frame))); got != want || b.fill != len(held) {
				t.Fatalf("size %d at frame %d: input %d is %v and the fill %d, want %v and %d", size, next, frame, got, b.fill, want, len(held))
			}
		}
	}
}
