package conform

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/internal/engine/link/linktest"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

// newKnownGame follows docs/reference/conformance.md.
func newKnownGame(s game.Setup) (game.Game, error) {
	asked := errors.New("failing as asked")
	if s.Get("fail") == "start" {
		return nil, asked
	}
	frames, sum := uint32(0), (uint32(s.Seed)^uint32(s.Seed>>32))+uint32(len(s.Content))
	return game.New(game.Spec{
		Step: func(f *game.Frame) {
			n := uint64(f.Number())
			if n == 2 && s.Get("fail") == "step" {
				panic(asked)
			}
			outer, inner := f.Zone(s.Get("label")), f.Zone("inner")
			for player := range s.Players {
				for _, b := range f.Input(player) {
					sum = sum*31 + uint32(b)
				}
			}
			frames++
			inner.End()
			outer.End()
			f.Fencepost("sum", uint64(sum)+1<<63)
			f.Observe("frame", float64(n)+0.5)
			f.Observe("flags", float64(link.FlagIf(1, f.Resimulating())+link.FlagIf(2, f.Confirmed())+link.FlagIf(4, f.Verifying())))
			switch n % 4 {
			case 0:
				f.StartEffect(game.Effect{Name: "beep", ID: n + 1<<40, Frames: 3, At: [3]float32{1, 2.5, -3}, ConfirmedOnly: n%8 == 0})
			case 2:
				f.StopEffect("beep", n-2+1<<40)
			}
		},
		Save: func(dst []byte) []byte {
			return append(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(dst, frames), sum), make([]byte, s.Int("ballast"))...)
		},
		Load: func(src []byte) error {
			if s.Get("fail") == "load" {
				return asked
			}
			frames, sum = binary.LittleEndian.Uint32(src), binary.LittleEndian.Uint32(src[4:])
			return nil
		},
		Dump: func(dst []byte) []byte { return fmt.Appendf(dst, "frames = %d\nsum = %d\n", frames, sum) },
	})
}

// inMemory is a program on a goroutine.
type inMemory struct {
	conn     *link.Conn
	requests io.Closer
	garble   func(*link.Record)
}

func (m inMemory) Exchange(requests ...link.Record) ([]link.Record, error) {
	requests = slices.Clone(requests)
	for i := range requests {
		m.garble(&requests[i])
	}
	if err := m.conn.Send(requests...); err != nil {
		return nil, err
	}
	return m.conn.Receive()
}

func (inMemory) HasThread(thread int) (has, known bool) { return thread != -1, true }
func (m inMemory) Finish() bool                         { return m.requests.Close() == nil }
func (m inMemory) Kill()                                { m.requests.Close() }

// failures checks a program that gets each record wrong in some way, going in or out.
func failures(t *testing.T, garble func(*link.Record)) (names []string) {
	p := linktest.Program{Workload: knownGame, Tamper: func(m []link.Record) []link.Record {
		for i := range m {
			garble(&m[i])
		}
		return m
	}}
	p.Workload.New = newKnownGame
	checks, err := Run(func() (Subject, link.Greeting, error) {
		gameIn, requests := io.Pipe()
		replies, gameOut := io.Pipe()
		go p.ServeOn(gameIn, gameOut)
		conn := link.NewConn(replies, requests)
		hello, _ := conn.Receive()
		g, err := link.ReadGreeting(hello)
		return inMemory{conn, requests, garble}, g, err
	}, func() {})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range checks {
		if c.Outcome == protocol.Failed {
			t.Log(c.Name, c.Detail)
			names = append(names, c.Name)
		}
	}
	return names
}

func TestARightProgramPasses(t *testing.T) {
	if failed := failures(t, func(*link.Record) {}); failed != nil {
		t.Errorf("it fails %q", failed)
	}
}

func TestEachMistakeFailsItsCheck(t *testing.T) {
	for mistake, c := range map[string]struct {
		check  string
		kind   link.Kind
		garble func(*link.Record)
	}{
		"another thread":           {"start", link.Ready, func(r *link.Record) { r.B = -1 }},
		"answers what is unknown":  {"framing", unknownKind, func(r *link.Record) { r.Kind = link.Dump }},
		"microseconds":             {"clock", link.Done, func(r *link.Record) { r.A, r.B = r.A/1000, r.B/1000 }},
		"a coarse clock":           {"clock", link.Done, func(r *link.Record) { r.A, r.B = r.A/10_000*10_000, r.B/10_000*10_000 }},
		"loads one slot":           {"rollback", link.Load, func(r *link.Record) { r.A = 0 }},
		"a constant checksum":      {"rollback", link.Done, func(r *link.Record) { r.C = 0 }},
		"a live checksum it lacks": {"live", link.Ready, func(r *link.Record) { r.A |= link.LiveChecksum }},
		"imports zeros":            {"bytes", link.Import, func(r *link.Record) { r.Data = make([]byte, len(r.Data)) }},
		"a dump with colons":       {"dump", link.Bytes, func(r *link.Record) { r.Data = bytes.ReplaceAll(r.Data, []byte(" = "), []byte(": ")) }},
		"a zone's length":          {"spans", link.Zone, func(r *link.Record) { r.B -= r.A }},
		"the rate in hertz":        {"hello", link.About, func(r *link.Record) { r.A = 1000 * 60 }},
		"half the seed":            {"state", link.Start, func(r *link.Record) { r.A = int64(uint32(r.A)) }},
		"ids of 32 bits":           {"reports", link.StopEffect, func(r *link.Record) { r.A = int64(int32(r.A)) }},
		"always verifying":         {"reports", link.Advance, func(r *link.Record) { r.B |= link.Verifying }},
		"names in ASCII":           {"reports", link.Zone, func(r *link.Record) { r.Data = bytes.ReplaceAll(r.Data, []byte("é"), []byte("?")) }},
		"a fault with no message":  {"failed load", link.Fault, func(r *link.Record) { r.Data = nil }},
	} {
		t.Run(mistake, func(t *testing.T) {
			t.Parallel()
			failed := failures(t, func(r *link.Record) {
				if r.Kind == c.kind {
					c.garble(r)
				}
			})
			if !slices.Contains(failed, c.check) {
				t.Errorf("it fails %q, want %s among them", failed, c.check)
			}
		})
	}
}
