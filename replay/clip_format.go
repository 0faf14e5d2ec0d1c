package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/textfile/clipfile"
)

// docs/reference/clips.md gives the format, which every SDK writes too.
const (
	// clipMagic shows a copy that changed the line ends.
	clipMagic   = clipfile.Name + "\r\n"
	clipVersion = 1

	maxBuildName = 256
	maxSnapshots = 64
	maxParts     = 1024
	// maxClipTime is far above any tick, and keeps sums of times from overflowing.
	maxClipTime = 24 * time.Hour
)

// clipHeader follows the magic.
type clipHeader struct {
	Version, Reason    uint32
	Players, InputSize uint32
	Frame              int32
	BuildSize          uint32
	Snapshots, Passes  uint32
	Threshold          int64
}

// reasons is indexed by a header's Reason, less 1.
var reasons = []Reason{Slow, Desync}

// A pass is these fields, and then its inputs.
const (
	atFrame     = 0
	atConfirmed = 4
	atFlags     = 8
	atTime      = 12
	atTickTime  = 20
	atChecksum  = 28
	atInputs    = 36
)

// The flags of a pass.
const (
	beginsTick  = 1
	hasChecksum = 2
)

var little = binary.LittleEndian

// storedPass is a pass as a clip holds it.
type storedPass []byte

func (p storedPass) frame() int           { return int(int32(little.Uint32(p[atFrame:]))) }
func (p storedPass) has(flag uint32) bool { return little.Uint32(p[atFlags:])&flag != 0 }
func (p storedPass) time(at int) time.Duration {
	return time.Duration(min(little.Uint64(p[at:]), uint64(maxClipTime)))
}

func readClip(path string, data []byte) (*Recording, error) {
	r, err := parseClip(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

var errClipCutShort = errors.New("the clip is cut short, or its sizes are damaged: copy it again")

// clipBytes is what is left of a clip. Reading past the end sets short.
type clipBytes struct {
	rest  []byte
	short bool
}

func (c *clipBytes) take(n int64) []byte {
	if c.short = c.short || n > int64(len(c.rest)); c.short {
		return nil
	}
	taken := c.rest[:n:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *clipBytes) word() uint32 {
	if b := c.take(4); b != nil {
		return little.Uint32(b)
	}
	return 0
}

func parseClip(data []byte) (*Recording, error) {
	var h clipHeader
	c := clipBytes{rest: data}
	magic := c.take(int64(len(clipMagic)))
	if _, err := binary.Decode(c.take(int64(binary.Size(h))), little, &h); err != nil {
		return nil, errClipCutShort
	}
	switch {
	case string(magic) != clipMagic:
		return nil, errors.New("the clip's line ends were converted, as if it were text: copy it again in binary mode, and in git mark *.rbclip as binary")
	case h.Version > clipVersion:
		return nil, fmt.Errorf("the clip has format %d and this rbbench reads up to %d: upgrade it", h.Version, clipVersion)
	}
	if err := h.check(); err != nil {
		return nil, fmt.Errorf("the clip is damaged: %w", err)
	}
	clip := &Clip{
		Build:  strings.ToValidUTF8(string(c.take(int64(h.BuildSize))), "\uFFFD"),
		Reason: reasons[h.Reason-1], Threshold: min(time.Duration(h.Threshold), maxClipTime),
	}
	for range h.Snapshots {
		s, parts := Snapshot{Frame: int(int32(c.word()))}, c.word()
		if parts > maxParts || parts == 0 && !c.short {
			return nil, fmt.Errorf("the clip is damaged: a snapshot has %d parts, and may have 1 to %d", parts, maxParts)
		}
		for range parts {
			s.Parts = append(s.Parts, c.take(int64(c.word())))
		}
		clip.Snapshots = append(clip.Snapshots, s)
	}
	stride := atInputs + int(h.Players*h.InputSize)
	stored := c.take(int64(h.Passes) * int64(stride))
	summed := data[:len(data)-len(c.rest)]
	switch sum := c.word(); {
	case c.short:
		return nil, errClipCutShort
	case sum != crc32.ChecksumIEEE(summed):
		return nil, errors.New("the clip is damaged, as its CRC does not match: copy it again")
	case len(c.rest) > 0:
		return nil, fmt.Errorf("other data follows the clip, from byte %d: %s", len(data)-len(c.rest), oneMatchAFile)
	}
	passes := make([]storedPass, 0, h.Passes)
	for p := range slices.Chunk(stored, stride) {
		passes = append(passes, p)
	}
	return h.recording(clip, passes)
}

func (h clipHeader) check() error {
	for _, f := range []struct {
		name               string
		value, least, most int64
	}{
		{"format", int64(h.Version), 1, clipVersion},
		{"reason", int64(h.Reason), 1, int64(len(reasons))},
		{"number of players", int64(h.Players), 1, maxPlayers},
		{"input size", int64(h.InputSize), 1, maxInputSize},
		{"build name's length", int64(h.BuildSize), 0, maxBuildName},
		{"number of snapshots", int64(h.Snapshots), 1, maxSnapshots},
		{"number of passes", int64(h.Passes), 1, maxPasses},
		{"threshold", h.Threshold, 0, 1<<63 - 1},
	} {
		if f.value < f.least || f.value > f.most {
			return fmt.Errorf("its %s is %d, and may be %d to %d", f.name, f.value, f.least, f.most)
		}
	}
	return nil
}

// recording starts at the oldest snapshot from which the passes go on. A recorder
// writes all that it has, so earlier frames are left out here.
func (h clipHeader) recording(clip *Clip, passes []storedPass) (*Recording, error) {
	slices.SortStableFunc(clip.Snapshots, func(a, b Snapshot) int { return a.Frame - b.Frame })
	// A desync asks for a snapshot, which may be of the same frame as the one before.
	clip.Snapshots = slices.CompactFunc(clip.Snapshots, func(a, b Snapshot) bool { return a.Frame == b.Frame })
	from := passes[0].frame()
	usable := slices.IndexFunc(clip.Snapshots, func(s Snapshot) bool { return s.Frame >= from })
	if usable < 0 || clip.Snapshots[usable].Frame > passes[len(passes)-1].frame() {
		return nil, fmt.Errorf("the clip's passes are of frames %d to %d, and it has no snapshot among those: have the game call the recorder's Confirm in every tick",
			from, passes[len(passes)-1].frame())
	}
	clip.Snapshots = clip.Snapshots[usable:]
	first := clip.Snapshots[0].Frame
	for i := range clip.Snapshots {
		clip.Snapshots[i].Frame -= first
	}
	clip.Frame = int(h.Frame) - first

	b := builder{Recording: Recording{Format: "clip", Version: strconv.Itoa(int(h.Version)), Players: int(h.Players), InputSize: int(h.InputSize), Clip: clip}}
	for player := range b.Players {
		b.Ports = append(b.Ports, player+1)
	}
	tick := Tick{Cut: true} // until one begins
	for i, p := range passes {
		if p.has(beginsTick) {
			tick = Tick{From: len(b.Passes)}
		}
		if p.frame() < first {
			tick.Cut = true
		} else if err := b.addStored(p, first); err != nil {
			return nil, fmt.Errorf("pass %d of the clip: %w", i+1, err)
		}
		tick.To, tick.Time = len(b.Passes), p.time(atTickTime)
		if ends := i+1 == len(passes) || passes[i+1].has(beginsTick); ends && tick.To > tick.From {
			clip.Ticks = append(clip.Ticks, tick)
		}
	}
	r := b.finish()
	return r, clip.check(r)
}

// check refuses what no recorder writes, so that a clip's users need not.
func (c *Clip) check(r *Recording) error {
	if last := r.Passes[len(r.Passes)-1].Frame; c.Reason == Slow && c.Frame != last {
		return fmt.Errorf("the clip's slow tick is of frame %d, but its last pass is of frame %d", r.FirstFrame+c.Frame, r.FirstFrame+last)
	}
	frames := r.Frames()
	for _, s := range c.Snapshots[1:] {
		if s.Frame > frames || len(s.Parts) != len(c.Snapshots[0].Parts) {
			return fmt.Errorf("the clip's snapshot of frame %d lies past the last pass, or has another number of parts than the first", r.FirstFrame+s.Frame)
		}
	}
	return nil
}

func (b *builder) addStored(p storedPass, first int) error {
	if len(b.Passes) == 0 && p.frame() != first {
		return fmt.Errorf("frame %d comes before any pass of frame %d, where the snapshot is", p.frame(), first)
	}
	inputs, err := b.addPass(int64(p.frame()))
	if err != nil {
		return err
	}
	copy(inputs, p[atInputs:])
	b.confirm(int64(int32(little.Uint32(p[atConfirmed:]))) - 1)
	if p.has(hasChecksum) {
		b.last().Checksum, b.last().HasChecksum = little.Uint64(p[atChecksum:]), true
	}
	b.Clip.PassTimes = append(b.Clip.PassTimes, p.time(atTime))
	return nil
}
