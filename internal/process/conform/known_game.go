package conform

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/link"
)

// knownGame is the conformance game, without its params' descriptions, which are free.
var knownGame = game.Workload{
	Name: "conformance", Description: "checks the protocol", Players: 2, InputSize: 3, Rate: 50, PlayersParam: "players",
	Params: []game.Param{
		{Name: "players", Default: "2", Min: 1, Max: 4},
		{Name: "ballast", Default: "0", Max: 1 << 24},
		{Name: "fail", Default: "no", Choices: []string{"no", "start", "step", "load"}},
		{Name: "label", Default: "outer"},
	},
}

var knownGameChecks = []check{
	{"hello", "the name, rate, players and params", checkHello},
	{"state", "the seed, content, settings and inputs reach the game", checkState},
	{"reports", "zones, fenceposts, observations and effects", checkReports},
	{"failed start", "is a fault", checkFailure("start")},
	{"failed step", "is a fault, after the answers before it", checkFailure("step")},
	{"failed load", "is a fault, after the answers before it", checkFailure("load")},
}

// These need more than 32 bits, a sign, or more than ASCII.
const (
	awkwardSeed    = 0xfedc_ba98_0123_4567
	awkwardContent = "niveau/été 😀.bin"
	awkwardLabel   = `zoné "猫" 😀, a=b`
	effectIDs      = 1 << 40
)

func checkHello(t *trial) error {
	got := t.Workload
	got.Params = slices.Clone(got.Params)
	for i := range got.Params {
		got.Params[i].Description = ""
	}
	t.wantf(reflect.DeepEqual(got, knownGame), "it declares %+v: want %+v", got, knownGame)
	return t.err
}

// startKnown starts the game, and returns its sum.
func (t *trial) startKnown(settings ...game.Setting) uint32 {
	t.setup.Seed, t.setup.Content = awkwardSeed, awkwardContent
	t.start(settings...)
	return uint32(t.setup.Seed>>32) ^ uint32(t.setup.Seed) + uint32(len(awkwardContent))
}

func simulate(sum uint32, advance link.Record) uint32 {
	for _, b := range advance.Data {
		sum = sum*31 + uint32(b)
	}
	return sum
}

func checkState(t *trial) error {
	sum := t.startKnown(game.Setting{Name: "players", Value: "3"}, game.Setting{Name: "ballast", Value: strconv.Itoa(overPipe)})
	t.wantf(t.game.Has(link.GivesDump), "it does not declare a dump")
	for frame := range frames {
		dump, want := t.ask(link.Record{Kind: link.Dump})[0].Bytes(), fmt.Sprintf("frames = %d\nsum = %d\n", frame, sum)
		t.wantf(string(bytes.Join(dump, nil)) == want, "before frame %d its dump is %q: want %q", frame, dump, want)
		if t.ask(save(frame, frame)); t.game.Has(link.GivesBytes) {
			saved := bytes.Join(t.ask(link.Record{Kind: link.Export, A: int64(frame)})[0].Bytes(), nil)
			want := append(binary.LittleEndian.AppendUint64(nil, uint64(sum)<<32|uint64(frame)), make([]byte, overPipe)...)
			t.wantf(bytes.Equal(saved, want), "before frame %d it exports %d bytes that start %.8x: want %d that start %.8x", frame, len(saved), saved, len(want), want)
		}
		advance := t.advance(frame, 0)
		t.ask(advance)
		sum = simulate(sum, advance)
	}
	return t.err
}

func checkReports(t *trial) error {
	sum := t.startKnown(game.Setting{Name: "label", Value: awkwardLabel})
	for frame := range frames {
		advance := t.advance(frame, int64(frame)&(link.Resimulating|link.Confirmed|link.Verifying))
		sum = simulate(sum, advance)
		caused := t.ask(save(0, frame), advance)[1].Caused
		got, want := describe(caused), describe(reportsOf(advance, sum))
		t.wantf(slices.Equal(got, want), "frame %d reports %q: want %q", frame, got, want)
		zones := map[string]link.Record{}
		for _, r := range caused {
			if r.Kind == link.Zone {
				zones[r.Text(0)] = r
			}
		}
		outer, inner := zones[awkwardLabel], zones["inner"]
		t.wantf(outer.A <= inner.A && inner.B <= outer.B, "in frame %d the zone inner is not inside the other", frame)
	}
	return t.err
}

// reportsOf lists what the game reports in a frame that ends on sum.
func reportsOf(advance link.Record, sum uint32) []link.Record {
	observe := func(name string, value float64) link.Record {
		return link.Record{Kind: link.Observe, A: int64(math.Float64bits(value)), Data: link.Texts(name)}
	}
	frame := advance.A
	all := []link.Record{
		{Kind: link.Zone, Data: link.Texts(awkwardLabel)}, {Kind: link.Zone, Data: link.Texts("inner")},
		observe("frame", float64(frame)+0.5), observe("flags", float64(advance.B)),
	}
	if advance.B&link.Verifying != 0 {
		all = append(all, link.Record{Kind: link.Fencepost, A: math.MinInt64 + int64(sum), Data: link.Texts("sum")})
	}
	switch frame % 4 {
	case 0:
		place, _ := binary.Append(nil, binary.LittleEndian, [3]float32{1, 2.5, -3}) // fails only for other types
		all = append(all, link.Record{Kind: link.StartEffect, A: frame + effectIDs, B: 3, C: link.FlagIf(link.ConfirmedOnly, frame%8 == 0), Data: append(place, "beep"...)})
	case 2:
		all = append(all, link.Record{Kind: link.StopEffect, A: frame - 2 + effectIDs, Data: link.Texts("beep")})
	}
	return all
}

// describe words the game's reports without their times, in an order of its own.
func describe(records []link.Record) (lines []string) {
	for _, r := range records {
		switch r.Kind {
		case link.Zone:
			lines = append(lines, fmt.Sprintf("zone %s", r.Data))
		case link.Observe:
			lines = append(lines, fmt.Sprintf("observe %s %v", r.Data, math.Float64frombits(uint64(r.A))))
		case link.Fencepost, link.StartEffect, link.StopEffect:
			lines = append(lines, fmt.Sprintf("%v %s a=%#x b=%d c=%d", r.Kind, r.Data, uint64(r.A), r.B, r.C))
		}
	}
	slices.Sort(lines)
	return lines
}

// checkFailure has the game fail in a place.
func checkFailure(place string) func(*trial) error {
	return func(t *trial) error {
		t.startKnown(game.Setting{Name: "fail", Value: place})
		answered, want := 0, map[string]int{"load": 2, "step": 3}[place]
		if place != "start" && t.err != nil {
			return t.err
		} else if place != "start" {
			requests := []link.Record{save(0, 0), t.advance(0, 0), t.advance(1, 0), t.advance(2, 0), save(1, 3)}
			if place == "load" {
				requests = []link.Record{save(0, 0), t.advance(0, 0), load(0, 0), save(1, 0)}
			}
			answered = slices.IndexFunc(t.ask(requests...), func(a link.Answer) bool { return a.Done.Kind != link.Done })
		}
		if fault, gone := errors.AsType[*engine.Fault](t.err); gone && fault.Ended && place == "step" {
			return skipped("the process ended, as it may in a language with no exceptions")
		}
		failure, failed := errors.AsType[*link.Failure](t.err)
		switch {
		case t.err == nil:
			return errors.New("it sent no fault")
		case !failed:
			return fmt.Errorf("in place of a fault: %w", t.err)
		case !strings.Contains(failure.Message, "as asked"):
			return fmt.Errorf("its fault says %q: want the game's own message", failure.Message)
		case answered != want:
			return fmt.Errorf("its fault follows %d done records: want %d", answered, want)
		}
		return nil
	}
}
