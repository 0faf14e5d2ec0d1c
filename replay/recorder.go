package replay

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/rbbench/rbbench/scheduler"
)

const (
	defaultRate = 60
	maxRate     = 1000
	// defaultSeconds reaches back past a desync that a peer takes a second to
	// report, and gives a replay ordinary ticks to compare a slow one with.
	defaultSeconds = 2
	maxSeconds     = 30
	defaultClips   = 10
	// passesPerTick is what the ring allows for on average: twice the usual deepest tick.
	passesPerTick = 16
	// These keep a clip within maxFileSize.
	maxRingBytes  = 64 << 20
	maxStateBytes = 440 << 20 // of all its snapshots
	// closeWait is long enough for a slow disk, and short enough that a hung one lets the player quit.
	closeWait = 5 * time.Second
)

// RecorderOptions configure a [Recorder]. Players, InputSize and Dir are required.
type RecorderOptions struct {
	Players   int
	InputSize int    // bytes a player a frame
	Dir       string // where clips go; it is made if need be
	Build     string // names the game's build, in at most 256 bytes

	Rate      float64       // ticks a second; 0 is 60
	Threshold time.Duration // a longer tick is slow; 0 is one period
	// Seconds is how far back a clip reaches at least, up to 30; 0 is 2. The
	// recorder holds one snapshot more than that.
	Seconds int
	// MaxClips is the number of clips in Dir at which no more are written; 0 is 10.
	MaxClips int

	// Now, if set, is the clock.
	Now func() time.Duration
}

// Recorder runs in a shipped game, and writes a clip when a tick is slow or the
// game desyncs. Call it from the game's loop, on one goroutine:
//
//	rec.BeginTick()
//	// restore, if need be, and then after each frame that is simulated:
//	rec.Pass(frame, inputs)
//	// the frames before confirmed will not be rolled back
//	if rec.Confirm(confirmed) {
//		rec.Snapshot(saved[confirmed])
//	}
//	rec.EndTick()
//
// It starts afresh when the frames jump, as they do for a new match. No call
// but Close waits for the disk or fails, and all do nothing on a nil Recorder.
type Recorder struct {
	options  RecorderOptions
	interval int // frames between snapshots
	history  history

	// next is the frame that follows the last pass, and confirmed the latest Confirm.
	next, confirmed int
	started         bool
	due             bool // Confirm has asked for a snapshot
	offered         bool // Snapshot has been called, last for the frame lastOffer
	lastOffer       int
	quietUntil      int // the first frame that may make another slow clip
	desync          desyncStage
	desyncFrame     int

	inTick     bool
	tickPasses int
	// The times of the tick's start, of its last pass, and of Confirm's request.
	began, mark, asked time.Duration

	// While busy, the writer has the snapshots and its own copy of the passes.
	busy   atomic.Bool
	clips  chan pendingClip
	done   chan struct{}
	copied []byte
	failed atomic.Pointer[error]
}

// desyncStage is how far a match's one desync clip has come.
type desyncStage int

const (
	inSync desyncStage = iota
	// awaitingState lasts until there is a snapshot from after the desync, to show its fields.
	awaitingState
	awaitingWriter
	desyncWritten
)

// NewRecorder returns a recorder, or an error for options that are out of range.
// It touches no file until there is a clip to write.
func NewRecorder(o RecorderOptions) (*Recorder, error) {
	o.Rate, o.Seconds, o.MaxClips = cmp.Or(o.Rate, defaultRate), cmp.Or(o.Seconds, defaultSeconds), cmp.Or(o.MaxClips, defaultClips)
	if err := o.check(); err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	o.Threshold = cmp.Or(o.Threshold, time.Duration(float64(time.Second)/o.Rate))
	if o.Now == nil {
		o.Now = func() time.Duration { return time.Duration(scheduler.Now()) }
	}
	r := &Recorder{options: o, interval: int(math.Ceil(o.Rate)), clips: make(chan pendingClip, 1), done: make(chan struct{})}
	stride := atInputs + o.Players*o.InputSize
	// The oldest snapshot may be Seconds+1 old, and its frame was first simulated before that.
	passes := min((o.Seconds+2)*r.interval*passesPerTick, maxRingBytes/stride)
	r.history = history{stride: stride, passes: make([]byte, passes*stride), snapshots: make([]Snapshot, o.Seconds+1)}
	r.copied = make([]byte, 0, len(r.history.passes))
	go r.writeClips(r.clips)
	return r, nil
}

func (o RecorderOptions) check() error {
	switch {
	case o.Players < 1 || o.Players > maxPlayers || o.InputSize < 1 || o.InputSize > maxInputSize:
		return fmt.Errorf("%d players of %d bytes: want Players from 1 to %d and InputSize from 1 to %d", o.Players, o.InputSize, maxPlayers, maxInputSize)
	case o.Dir == "":
		return errors.New("a recorder needs a Dir for its clips")
	case len(o.Build) > maxBuildName:
		return fmt.Errorf("the Build has %d bytes: want at most %d", len(o.Build), maxBuildName)
	case !(o.Rate >= 1 && o.Rate <= maxRate):
		return fmt.Errorf("the Rate is %g: want 1 to %d ticks a second", o.Rate, maxRate)
	case o.Seconds < 1 || o.Seconds > maxSeconds:
		return fmt.Errorf("the Seconds are %d: want 1 to %d", o.Seconds, maxSeconds)
	case o.Threshold < 0 || o.MaxClips < 0:
		return errors.New("the Threshold and MaxClips must not be negative")
	}
	return nil
}

func (r *Recorder) off() bool { return r == nil || r.clips == nil }

// BeginTick starts a tick's time. Call it before the restore.
func (r *Recorder) BeginTick() {
	if r.off() {
		return
	}
	r.began = r.options.Now()
	r.mark, r.inTick, r.tickPasses = r.began, true, 0
}

// Pass notes that a frame has just been simulated, resimulated ones too. inputs
// holds each player's in turn, as they were known or predicted.
func (r *Recorder) Pass(frame int, inputs []byte) {
	if r.off() || !r.fits(frame) {
		return
	}
	if want := r.history.stride - atInputs; len(inputs) != want {
		r.misused("replay: frame %d has %d bytes of inputs: want %d", frame, len(inputs), want)
		return
	}
	if !r.inTick {
		r.misused("replay: frame %d is outside a tick: call BeginTick first", frame)
		return
	}
	r.follow(frame)
	now, p := r.options.Now(), r.history.addPass()
	clear(p[:atInputs])
	little.PutUint32(p[atFrame:], uint32(frame))
	little.PutUint32(p[atConfirmed:], uint32(r.confirmed))
	little.PutUint64(p[atTime:], uint64(max(0, now-r.mark)))
	if r.tickPasses == 0 {
		p[atFlags] = beginsTick
	}
	copy(p[atInputs:], inputs)
	r.mark, r.next = now, frame+1
	r.tickPasses++
}

// Checksum adds the game's own hash of the state after the last Pass. With
// those, two peers' clips show the very frame on which they parted.
func (r *Recorder) Checksum(sum uint64) {
	if r.off() || r.history.count == 0 {
		return
	}
	p := r.history.lastPass()
	p[atFlags] |= hasChecksum
	little.PutUint64(p[atChecksum:], sum)
}

// Confirm says that no rollback will go behind a frame, and that the game holds
// the true state before it. Call it in every tick. About once a second it
// returns true, and the game should then pass that state to Snapshot.
func (r *Recorder) Confirm(frame int) bool {
	if r.off() || !r.fits(frame) {
		return false
	}
	// Only a pass shows a jump. What is confirmed may lag behind the first one that was recorded.
	if r.history.count > 0 && (frame < r.confirmed || frame > r.next) {
		if frame > r.next && r.inTick && r.tickPasses > 0 {
			r.misused("replay: frame %d is confirmed ahead of the simulation: give at most %d, the frame after the last Pass", frame, r.next)
		}
		r.due = false
		return false
	}
	r.follow(frame)
	r.confirmed = frame
	// Peers save the same frames, since the seconds count from frame 0.
	second := func(frame int) float64 { return math.Floor(float64(frame) / float64(r.interval)) }
	r.due = !r.offered || second(frame) > second(r.lastOffer) || r.desync == awaitingState && frame > r.desyncFrame
	if r.due = r.due && !r.busy.Load(); r.due {
		r.asked = r.options.Now()
	}
	return r.due
}

// Snapshot copies the state that Confirm asked for: the bytes that the game's
// Save gives rbbench, or those of each of its parts. The time since Confirm is
// left out of the tick's, so a game may serialise its state in between.
func (r *Recorder) Snapshot(parts ...[]byte) {
	if r.off() || !r.due {
		return
	}
	// One that is refused counts too, or a game would serialise in every tick.
	r.due, r.offered, r.lastOffer = false, true, r.confirmed
	if r.desync == awaitingState && r.confirmed > r.desyncFrame {
		r.desync = awaitingWriter
	}
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if most := maxStateBytes / len(r.history.snapshots); size > most || len(parts) == 0 || len(parts) > maxParts {
		r.misused("replay: a snapshot has %d bytes in %d parts: want at most %d bytes in 1 to %d", size, len(parts), most, maxParts)
	} else {
		r.history.addSnapshot(r.confirmed, parts)
	}
	copying := r.options.Now() - max(r.asked, r.mark) // must not make a tick slow
	r.began, r.mark = r.began+copying, r.mark+copying
}

// EndTick ends a tick's time, and has a clip written if it was slow. The next
// slow clip is at least Seconds later.
func (r *Recorder) EndTick() {
	if r.off() || !r.inTick {
		return
	}
	r.inTick = false
	took := max(0, r.options.Now()-r.began)
	if r.tickPasses > 0 {
		little.PutUint64(r.history.lastPass()[atTickTime:], uint64(took))
	}
	switch {
	case r.desync == awaitingWriter && r.send(Desync, r.desyncFrame):
		r.desync = desyncWritten
	case took > r.options.Threshold && r.tickPasses > 0 && r.next > r.quietUntil && r.send(Slow, r.next-1):
		r.quietUntil = r.next + r.options.Seconds*r.interval
	}
}

// Desync reports that the state after a frame differs from a peer's. The clip is
// written once a later frame is confirmed, or by Close. A match gives one.
func (r *Recorder) Desync(frame int) {
	if !r.off() && r.desync == inSync && r.fits(frame) {
		r.desync, r.desyncFrame = awaitingState, frame
	}
}

// Close waits up to 5 s for any clip to be written. It returns the first failure,
// whether of a write or of a call that was ignored as wrong.
func (r *Recorder) Close() error {
	if r == nil {
		return nil
	}
	if r.clips != nil {
		r.finishWriting()
		r.clips = nil
	}
	if err := r.failed.Load(); err != nil {
		return *err
	}
	return nil
}

func (r *Recorder) owesDesync() bool { return r.desync == awaitingState || r.desync == awaitingWriter }

// follow starts afresh at a frame that cannot follow those before it.
func (r *Recorder) follow(frame int) {
	if r.started && frame >= r.confirmed && frame <= r.next {
		return
	}
	if r.owesDesync() {
		r.send(Desync, r.desyncFrame)
	}
	r.history.forget()
	r.offered = false
	r.started, r.next, r.confirmed, r.quietUntil, r.desync, r.tickPasses = true, frame, frame, frame, inSync, 0
}

func (r *Recorder) fits(frame int) bool {
	fits := frame == int(int32(frame))
	if !fits {
		r.misused("replay: frame %d does not fit in 32 bits: count from the start of the match", frame)
	}
	return fits
}

// misused keeps the first complaint, and allocates nothing for those after it.
func (r *Recorder) misused(format string, numbers ...int) {
	if r.failed.Load() != nil {
		return
	}
	args := make([]any, len(numbers))
	for i, n := range numbers {
		args[i] = n
	}
	r.failed.CompareAndSwap(nil, new(fmt.Errorf(format, args...)))
}
