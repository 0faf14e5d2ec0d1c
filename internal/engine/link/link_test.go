package link

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestAMessageHasTheDocumentedBytes(t *testing.T) {
	var pipe bytes.Buffer
	sent := []Record{{Advance, 7, Resimulating, -1, 1 << 56, []byte{0xab}}}
	if err := NewConn(nil, &pipe).Send(sent...); err != nil {
		t.Fatal(err)
	}
	const zeros = "\x00\x00\x00\x00\x00\x00\x00"
	want := "\x29\x00\x00\x00" + "\x16\x00\x00\x00\x01\x00\x00\x00" + "\x07" + zeros + "\x01" + zeros + strings.Repeat("\xff", 8) + zeros + "\x01" + "\xab"
	if pipe.String() != want {
		t.Errorf("got %x, want %x", &pipe, want)
	}
	if got, err := NewConn(&pipe, nil).Receive(); err != nil || !reflect.DeepEqual(got, sent) {
		t.Errorf("read %v (%v)", got, err)
	}
}

// Whatever a program sends, reading it ends in records or in an error.
func FuzzReceive(f *testing.F) {
	var pipe bytes.Buffer
	_ = NewConn(nil, &pipe).Send(Record{Kind: Hello, A: 1}, Record{Kind: Param, Data: Texts("a", "b")}, Record{Kind: Ready}, Record{Kind: Done}, Record{Kind: Task})
	f.Add(pipe.Bytes())
	f.Add([]byte("\x03\x00\x00\x00abc"))
	f.Add([]byte("\x28\x00\x00\x00\x01\x00\x00\x00\xff\xff\xff\xff" + strings.Repeat("\x00", 32)))
	f.Fuzz(func(t *testing.T, data []byte) {
		conn := NewConn(bytes.NewReader(data), nil)
		conn.Limit = 1 << 20
		message, err := conn.Receive()
		if _, violation := errors.AsType[Violation](err); err != nil && !violation && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatal(err)
		}
		_, _ = ReadGreeting(message)
		_, _ = ReadGame(message, 1)
		if answers, err := Answers(nil, make([]Record, 2), message); err == nil && len(answers) != 2 {
			t.Errorf("%d answers to 2 requests", len(answers))
		}
	})
}

func TestAnswersKeepWhatEachRequestCaused(t *testing.T) {
	requests := []Record{{Kind: Load}, {Kind: Advance}}
	done := func(began, ended int64) Record { return Record{Kind: Done, A: began, B: ended} }
	answers, err := Answers(nil, requests, []Record{{Kind: Span}, done(1, 2), {Kind: Zone}, done(2, 3), {Kind: Collector}})
	if err != nil || len(answers[0].Caused) != 1 || answers[1].Caused[0].Kind != Zone || answers[1].Caused[2].Kind != Collector {
		t.Errorf("got %v (%v)", answers, err)
	}
	for want, reply := range map[string][]Record{
		"with 1 done":                      {done(1, 2)},
		"with 3 done":                      {done(1, 2), done(2, 3), done(3, 4)},
		"its load ended at 1":              {done(2, 1), done(2, 3)},
		"its advance began at 1":           {done(1, 2), done(1, 3)},
		"the game's words, but no \ufffd.": {done(1, 2), {Kind: Fault, Data: Texts("the game's words, but no \xff.", "stack")}},
	} {
		if _, err := Answers(nil, requests, reply); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// observe plays exchanges with a program whose clock is a function of this one's. It returns
// the largest error in placing the start of one of the last.
func observe(programTime func(int64) int64) (worst int64, err error) {
	var c Clock
	random, now := rand.New(rand.NewPCG(1, 2)), int64(1)
	for i := 0; i < 300 && err == nil; i++ {
		began := now + 5_000 + random.Int64N(50_000)
		ended := began + random.Int64N(4_000_000)
		received := ended + 5_000 + random.Int64N(50_000)
		err = c.Observe(now, programTime(began), programTime(ended), received)
		if off := c.Local(programTime(began)) - began; i > 200 {
			worst = max(worst, off, -off)
		}
		now = received + 10_000
	}
	return worst, err
}

func TestAClockOfNanosecondsIsFollowed(t *testing.T) {
	for name, clock := range map[string]func(int64) int64{
		"another origin":  func(t int64) int64 { return t - 1<<50 },
		"steps of 100 ns": func(t int64) int64 { return t / 100 * 100 },
		"a drift":         func(t int64) int64 { return t + t/5000 },
		"a suspend":       func(t int64) int64 { return t + min(1, t/100_000_000)*3_000_000_000 },
	} {
		if worst, err := observe(clock); err != nil || worst > 30_000 {
			t.Errorf("%s: off by %d ns (%v)", name, worst, err)
		}
	}
}

func TestAnyOtherClockIsRefused(t *testing.T) {
	for name, clock := range map[string]func(int64) int64{
		"microseconds":    func(t int64) int64 { return t / 1000 },
		"ticks of 100 ns": func(t int64) int64 { return t / 100 },
		"cycles":          func(t int64) int64 { return t * 3 },
		"steps of 1 ms":   func(t int64) int64 { return t / 1_000_000 * 1_000_000 },
		"none":            func(int64) int64 { return 0 },
	} {
		if _, err := observe(clock); err == nil {
			t.Errorf("%s: it was taken", name)
		}
	}
}
