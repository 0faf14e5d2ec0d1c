package arena

import (
	"testing"

	"github.com/rbbench/rbbench/game"
)

func TestHistoryOfANewType(t *testing.T) {
	type door struct{ angle, locked float32 }
	var (
		live    door
		present life
	)
	a := newActor(&present, 6)
	register(&a, &live, &live, func(dst, from, to *door, t float32) { *dst = door{lerp(from.angle, to.angle, t), from.locked} })
	// The ring wraps, and keeps frames 3 to 8.
	for frame, l := range []life{1, 1, 1, absent, 2, 2, 3, 3, absent} {
		present, live = l, door{10 * float32(frame), float32(frame % 2)}
		a.record(frame)
	}
	now := live
	for name, c := range map[string]struct {
		at    moment
		shown life
		want  door
	}{
		"not yet there":      {momentOf(4) - 1, absent, now},
		"on its first frame": {momentOf(4), 2, door{40, 0}},
		"between frames":     {momentOf(4) + oneFrame/4, 2, door{42.5, 0}},
		"before a respawn":   {momentOf(5) + oneFrame/2, 2, door{50, 1}},
		"before it goes":     {momentOf(7) + oneFrame/2, 3, door{70, 1}},
		"gone":               {momentOf(8), absent, now},
	} {
		a.rewind(c.at)
		if a.shown != c.shown || live != c.want {
			t.Errorf("%s: got life %d and %v, want %d and %v", name, a.shown, live, c.shown, c.want)
		}
		a.revert(8)
		if live != now {
			t.Errorf("%s: reverted to %v, want %v", name, live, now)
		}
	}
}

func TestOnlyWholeActorsAreMoved(t *testing.T) {
	for targets, moves := range map[string]bool{"actors": true, "proxies": false} {
		d := newDriver(t, 1, "players=2 targets=%s", targets)
		d.hold(30, game.Pad{StickX: 127})
		pose, colliders := d.players[0].pose, d.colliders[0]
		d.rewind(momentOf(22))
		if moved := d.players[0].pose != pose; moved != moves || *d.targets[0] == colliders {
			t.Errorf("%s: the pose moved: %t; the target moved: %t", targets, moved, *d.targets[0] != colliders)
		}
	}
}

func TestOffsetsFollowLatency(t *testing.T) {
	// 400 ms is 12 frames, and 100 ms is 3.
	d := newDriver(t, 1, "players=64 latency=400 jitter=100")
	d.hold(40)
	least, most := momentOf(100), moment(0)
	for i := range d.players {
		c := &d.players[i].client
		offset := momentOf(40) - c.view(40)
		if late := offset - interpolationDelay - moment(c.roundTrip); late <= 0 || late > momentOf(3) {
			t.Errorf("client %d is %d late", i, late)
		}
		least, most = min(least, moment(c.roundTrip)), max(most, moment(c.roundTrip))
	}
	if least.frame() != 3 || most.frame() != 11 {
		t.Errorf("round trips run from %d to %d, want from 3 frames to 12", least, most)
	}
}

func TestAShotHitsWhatItsClientSaw(t *testing.T) {
	forEachSwitch(t, func(t *testing.T, switches string) {
		// With a history of one frame, shots are judged in the present.
		for history, want := range map[int]uint32{32: 3, 1: 0} {
			d := newDriver(t, 1, "%s players=2 latency=400 history=%d", switches, history)
			d.hold(20)
			d.players[0].at, d.players[1].at = vec{}, vec{z: 6}
			circling := game.Pad{StickX: 127}
			d.hold(20, game.Pad{}, circling)
			d.hold(10, game.Pad{Buttons: game.A}, circling)
			if s := d.players[0].score; s.shots != 3 || s.hits != want {
				t.Errorf("history %d: got %+v, want %d hits", history, s, want)
			}
		}
	})
}

func TestAnEarlierLifeTakesTheShot(t *testing.T) {
	forEachSwitch(t, func(t *testing.T, switches string) {
		d := newDriver(t, 1, "%s players=2", switches)
		d.hold(40)
		d.spawn(40, 1)
		d.hold(1, game.Pad{Buttons: game.A})
		if h := d.queue.hits[0]; h.actor != 1 || h.life != 1 || d.players[1].health != fullHealth {
			t.Errorf("got %+v, and health %g", h, d.players[1].health)
		}
	})
}

func TestBatchesRewindOnceForEachMoment(t *testing.T) {
	in := seeded(1, 60, 16)
	each, batched := newDriver(t, 1, "players=16 preset=naive"), newDriver(t, 1, "players=16")
	for frame := range 60 {
		each.step(in.Frame(frame))
		batched.step(in.Frame(frame))
		moments := map[moment]bool{}
		for _, r := range each.queue.requests {
			moments[r.at] = true
		}
		if each.queue.rewinds != len(each.queue.requests) || batched.queue.rewinds != len(moments) {
			t.Fatalf("frame %d: %d requests at %d moments took %d and %d rewinds",
				frame, len(each.queue.requests), len(moments), each.queue.rewinds, batched.queue.rewinds)
		}
	}
}

func TestSwitchesBeatThePreset(t *testing.T) {
	for settings, want := range map[string][2]bool{
		"": {true, true}, "preset=naive": {false, false}, "rewind=each": {false, true}, "targets=proxies preset=naive": {false, true},
	} {
		if d := newDriver(t, 1, "%s", settings); [2]bool{d.batched, d.proxies} != want {
			t.Errorf("%q: got %+v", settings, d.config)
		}
	}
}
