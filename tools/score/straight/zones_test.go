package straight

import (
	"maps"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/zonesink"
)

// library reports zones as a shared library's bridge does: when they are over.
type library struct{}

func (library) Save(dst []byte) []byte { return dst }
func (library) Load([]byte) error      { return nil }

func (library) Step(f *game.Frame) {
	sink, start := zonesink.Of(f), int64(1000*f.Number())
	sink.AddZone(zonesink.Zone{ID: sink.ZoneID("ray"), Start: start + 10, End: start + 30})
	sink.AddZone(zonesink.Zone{ID: sink.ZoneID("ray"), Start: start + 40, End: start + 70})
	sink.AddZone(zonesink.Zone{ID: sink.ZoneID("scan"), Start: start, End: start + 90})
	sink.AddZone(zonesink.Zone{ID: sink.ZoneID("solve"), Start: start + 90, End: start + 97})
}

func TestALibrarysZonesGetTheirOwnTime(t *testing.T) {
	w := game.Workload{Name: "library", Players: 2, InputSize: game.PadSize, New: func(game.Setup) (game.Game, error) { return library{}, nil }}
	frames, err := play(w, Request{Frames: 2})
	if err != nil {
		t.Fatal(err)
	}
	if want := (map[string]time.Duration{"ray": 50, "scan": 40, "solve": 7}); !maps.Equal(frames[1].Systems, want) {
		t.Errorf("got %v, want %v", frames[1].Systems, want)
	}
}
