package arena

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/rbbench/rbbench/game"
)

// player is all the state of one client. It has no pointers and no padding, so
// the players are saved with one copy.
type player struct {
	life     life
	spawns   uint32
	spawnAt  int32 // the frame of the next spawn, while dead
	health   float32
	guard    float32 // how far the shield is up, from 0 to 1
	crouch   float32
	at       vec
	velocity vec
	heading  float32
	stride   float32 // the phase of the walk
	bends    [boneCount]float32
	pose     pose

	client  client
	weapons weapons
	barrier barrier
	score   score
}

type score struct {
	shots, hits, kills uint32
	// digest takes in all that became of every shot, so that the checksum tells
	// even a miss that was judged differently.
	digest uint32
}

type world struct {
	config
	size float32 // from the middle to a wall

	// Saved.
	players []player
	actors  []actor // the players, then their barriers; the histories are saved

	// Written in every frame before they are read.
	colliders []hull  // fitted to each player's pose
	targets   []*hull // what rays meet: the colliders or their proxies
	queue     queue
}

func newWorld(c config) *world {
	n := c.clients
	w := &world{
		config: c, size: 6 + 3*float32(math.Sqrt(float64(n))),
		players: make([]player, n), actors: make([]actor, 2*n), colliders: make([]hull, n), targets: make([]*hull, n), queue: newQueue(n),
	}
	for i := range w.players {
		p := &w.players[i]
		p.client = w.connect(i)
		p.spawnAt = int32(w.random(joining, 0, i) * rate / 2)
		w.actors[i], w.actors[n+i] = newActor(&p.life, c.history), newActor(&p.barrier.life, c.history)
		w.register(i)
	}
	return w
}

// parts is the snapshot. The server itself has no use for one: it lets rbbench
// verify the game, and reach a slow tick again.
func (w *world) parts() []game.Part {
	var histories [][]byte
	for _, a := range w.actors {
		histories = append(histories, bytesOf(a.lives))
		for _, t := range a.tracks {
			histories = append(histories, t.bytes())
		}
	}
	return []game.Part{bulkPart("players", bytesOf(w.players)), bulkPart("histories", histories...)}
}

// bulkPart saves and loads live memory with one copy for each piece.
func bulkPart(name string, pieces ...[]byte) game.Part {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	return game.Part{
		Name: name,
		Save: func(dst []byte) []byte {
			for _, piece := range pieces {
				dst = append(dst, piece...)
			}
			return dst
		},
		Load: func(src []byte) error {
			if len(src) != size {
				return fmt.Errorf("the snapshot has %d bytes: want %d, from a game with the same parameters", len(src), size)
			}
			for _, piece := range pieces {
				src = src[copy(piece, src):]
			}
			return nil
		},
	}
}

// bytesOf views s as bytes. T must have no pointers and no padding.
func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0]))
}
