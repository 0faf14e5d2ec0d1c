package siege

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/rbbench/rbbench/replay"
)

// The player's times. The threshold is far from any ordinary tick and from any spike.
const (
	Threshold           = 5 * time.Millisecond
	passTime, spikeTime = 40 * time.Microsecond, 30 * time.Millisecond
)

// Clip is a match that ends in an event.
type Clip struct {
	Event Event
	// Number varies the frames, the pass that has the event and an explosion's shares.
	Number int
	Build  string
	State  []byte // if not the game's own
}

// Write records the clip on a made-up clock, and moves it to path.
func (c Clip) Write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), "")
	if err != nil {
		return err
	}
	var now time.Duration
	r, err := replay.NewRecorder(replay.RecorderOptions{
		Players: players, InputSize: inputSize, Dir: dir, Build: cmp.Or(c.Build, "1.0"), Threshold: Threshold, Now: func() time.Duration { return now },
	})
	if err != nil {
		return err
	}
	const depth = 3
	if c.State == nil {
		c.State = make([]byte, 8)
	}
	first := 600 * (c.Number + 1)
	last := first + 130 + c.Number%40
	for tick := first; tick <= last; tick++ {
		r.BeginTick()
		from := tick
		if tick%5 == 0 || tick == last {
			from = max(first, tick-depth)
		}
		for frame := from; frame <= tick; frame++ {
			inputs := []byte{0, 0, byte(frame), 0}
			if now += passTime; tick == last && frame == last-c.Number%(depth+1) {
				inputs[0], inputs[1], now = byte(c.Event), byte(c.Number*37%101), now+spikeTime
			}
			r.Pass(frame, inputs)
		}
		if r.Confirm(max(first, tick+1-depth)) {
			r.Snapshot(c.State)
		}
		r.EndTick()
	}
	if err := r.Close(); err != nil {
		return err
	}
	written, err := os.ReadDir(dir)
	if err != nil || len(written) != 1 {
		return cmp.Or(err, errors.New("the recorder did not write one clip"))
	}
	return errors.Join(os.Rename(filepath.Join(dir, written[0].Name()), path), os.Remove(dir))
}
