package libretro

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
)

const (
	memorySystemRAM = 2
	maxStateSize    = 1 << 30
)

// core is a loaded core. It also keeps alive what the core has pointers to.
type core struct {
	api     entryPoints
	host    frontend
	info    systemInfo
	content gameInfo

	started bool
	fps     float64 // at frame 0
	players int
	unused  [maxPorts]uint16 // by port, the buttons that are never pressed
	ramOnly bool             // the rest of the state may differ
	silent  bool             // resimulated frames need no video or audio

	rateNoted bool

	// stateSize is 0 when the core must be asked, which can cost as much as a
	// save. It is restored with the state, so that a save's length never
	// depends on what was rolled back.
	stateSize int
	// firstFrame is the one that it began with, once it has stepped.
	firstFrame int
	stepped    bool
}

func (c *core) step(f *game.Frame) {
	for player := range c.players {
		shared.ports[player].set(f.Pad(player), c.unused[player])
	}
	shared.output = fullOutput
	if c.silent && f.Resimulating() {
		shared.output = fastSavestates
	}
	c.runFrame()
	if c.host.av.fps != c.fps {
		c.noteNewRate(f.Number())
	}
	if !c.stepped {
		c.firstFrame, c.stepped = f.Number(), true
	}
	// Some cores' states grow in the first frame, without the quirk.
	if f.Number() == c.firstFrame || c.host.quirks&quirkCoreVariableSize != 0 {
		c.stateSize = 0
	}
}

func (c *core) runFrame() {
	if clock := c.host.frameTime; clock.callback != 0 {
		dl.Call(clock.callback, uintptr(clock.reference)) // real time would not repeat
	}
	dl.Call(c.api.run)
}

func (c *core) save(dst []byte) []byte {
	dst, err := c.trySave(dst)
	if err != nil {
		panic(fmt.Errorf("the core could not save: %w", err))
	}
	return dst
}

func (c *core) trySave(dst []byte) ([]byte, error) {
	if c.stateSize > 0 {
		if saved, ok := c.serialize(dst); ok {
			return saved, nil
		}
	}
	size := dl.Call(c.api.serializeSize)
	if size == 0 || size > maxStateSize {
		return dst, fmt.Errorf("retro_serialize_size returned %d, not 1 byte to %d GiB", size, maxStateSize>>30)
	}
	c.stateSize = int(size)
	if saved, ok := c.serialize(dst); ok {
		return saved, nil
	}
	return dst, errors.New("retro_serialize failed")
}

func (c *core) serialize(dst []byte) ([]byte, bool) {
	saved := slices.Grow(dst, c.stateSize)[:len(dst)+c.stateSize]
	state := saved[len(dst):]
	clear(state) // cores leave gaps, where an older save would show through
	return saved, isTrue(dl.Call(c.api.serialize, uintptr(unsafe.Pointer(&state[0])), uintptr(len(state))))
}

func (c *core) restore(src []byte) error {
	loaded := dl.Call(c.api.unserialize, uintptr(unsafe.Pointer(unsafe.SliceData(src))), uintptr(len(src)))
	runtime.KeepAlive(src)
	if !isTrue(loaded) {
		return errors.New("retro_unserialize refused the state")
	}
	c.stateSize = len(src)
	return nil
}

// ram asks each time, since a core may move its memory when it loads a state.
func (c *core) ram() []byte {
	address := dl.Call(c.api.getMemoryData, memorySystemRAM)
	if address == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(dl.Pointer(address)), dl.Call(c.api.getMemorySize, memorySystemRAM))
}

func (c *core) hashRAM() uint64 { return xxh3.Hash(c.ram()) }
