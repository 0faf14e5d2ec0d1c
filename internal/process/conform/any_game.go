package conform

import (
	"bytes"
	"cmp"
	"math/big"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/scheduler"
)

const (
	// frames is how many the checks play: one for each slot but the first and a spare.
	frames = slots - 2
	// unknownKind and unknownFlag stand for those of a later release.
	unknownKind, unknownFlag = 4000, 1 << 20
	// overPipe is more bytes than a pipe holds, and manyRequests more answers.
	overPipe, manyRequests = 1 << 20, 2000
	// clockReadings are enough to show a wrong unit or a coarse step.
	clockReadings = 32
	coarsestStep  = int64(time.Microsecond)
)

// mayBeTheGame ends a failure that a right implementation can have too.
const mayBeTheGame = " (unless the game itself desyncs, which `rbbench verify` tells)"

var anyGameChecks = []check{
	{"start", "the game starts, and the process and thread are its own", checkStart},
	{"framing", "empty, long and unknown messages", checkFraming},
	{"clock", "nanoseconds, in steps of 1 µs or less", checkClock},
	{"rollback", "each slot gives its own state back", checkRollback},
	{"live", "a checksum with no save", checkLiveChecksum},
	{"bytes", "a snapshot goes on in another process", checkBytes},
	{"dump", "one record of name = value lines", checkDump},
	{"spans", "of declared tasks and parts, within their requests", checkSpans},
	{"bot", "it gives one input a turn, and leaves the state alone", checkBot},
	{"end", "it exits when the requests end", checkEnd},
}

func checkStart(t *trial) error {
	t.start()
	has, known := t.HasThread(t.game.Thread)
	t.wantf(has || !known, "its hello and ready give process %d and thread %d, which are not its own, so it cannot be profiled", t.PID, t.game.Thread)
	return t.err
}

func checkFraming(t *trial) error {
	t.start()
	t.ask()
	t.sum(0, 0)
	if t.err != nil {
		return t.err
	}
	unknown, known := link.Record{Kind: unknownKind, A: 1, Data: make([]byte, overPipe+1)}, []link.Record{t.advance(0, unknownFlag), save(1, 1)}
	reply, err := t.Exchange(unknown, known[0], link.Record{Kind: unknownKind}, known[1])
	if err == nil {
		_, err = link.Answers(nil, known, reply)
	}
	t.wantf(err == nil, "with records of an unknown kind, which it must skip: %v", err)
	t.ask(slices.Repeat([]link.Record{{Kind: link.Checksum, A: 1}}, manyRequests)...)
	return t.err
}

func checkClock(t *trial) error {
	t.start()
	t.sum(0, 0)
	var clock link.Clock
	var first int64
	step := new(big.Int)
	for i := 0; i < clockReadings && t.err == nil; i++ {
		sent := scheduler.Now()
		done := t.ask(link.Record{Kind: link.Checksum})[0].Done
		t.err = cmp.Or(t.err, clock.Observe(sent, done.A, done.B, scheduler.Now()))
		first = cmp.Or(first, done.A)
		step.GCD(nil, nil, step, big.NewInt(done.B-first))
		time.Sleep(time.Millisecond)
	}
	t.wantf(step.Int64() <= coarsestStep, "its clock steps by %v: want 1 µs or less", time.Duration(step.Int64()))
	return t.err
}

// playStraight saves the state before each frame in the slot of that number.
func (t *trial) playStraight() (sums []int64) {
	sums = append(sums, t.sum(0, 0))
	for frame := range frames {
		sums = append(sums, t.sum(frame+1, frame+1, t.advance(frame, 0)))
	}
	return sums
}

func checkRollback(t *trial) error {
	t.start()
	sums, spare, loads := t.playStraight(), slots-1, 2
	t.wantf(slices.Min(sums) != slices.Max(sums), "its checksum is %#x in all of %d frames, so nothing would be compared", uint64(sums[0]), frames)
	if t.game.Has(link.LoadUsesSlot) {
		loads = 1
	}
	for frame := frames - 1; frame >= 0; frame-- {
		for n := range loads {
			when := [...]string{"", " a second time (if a load uses a slot up, declare ability 8)"}[n]
			t.wantf(t.sum(spare, frame, load(frame, frame)) == sums[frame], "loading slot %d%s gives another checksum than it was saved with%s", frame, when, mayBeTheGame)
			t.wantf(t.sum(spare, frame+1, t.advance(frame, link.Resimulating)) == sums[frame+1], "frame %d gives another checksum after a load%s", frame, mayBeTheGame)
		}
	}
	return t.err
}

func checkLiveChecksum(t *trial) error {
	if t.start(); t.err == nil && !t.game.Has(link.LiveChecksum) {
		return skipped("it does not declare ability 2")
	}
	t.sum(0, 0)
	live := t.ask(t.advance(0, 0), link.Record{Kind: link.Checksum, A: link.NoSlot})[1].Done.C
	t.wantf(live == t.sum(1, 1), "the checksum of slot -1 is not that of the same state once it is saved")
	return t.err
}

func checkBytes(t *trial) error {
	if t.start(); t.err == nil && !t.game.Has(link.GivesBytes) {
		return skipped("it does not declare ability 1")
	}
	const from, into = frames - 1, 2
	sums := t.playStraight()
	answers := t.ask(save(frames+1, frames), link.Record{Kind: link.Export, A: frames + 1})
	size := int64(len(bytes.Join(answers[1].Bytes(), nil)))
	t.wantf(answers[0].Done.C == size || answers[0].Done.C == 0, "a save gives its size as %d, and its export has %d bytes", answers[0].Done.C, size)
	parts := t.ask(link.Record{Kind: link.Export, A: from})[0].Bytes()
	t.wantf(len(parts) == max(1, len(t.game.Parts)), "an export has %d bytes records: want one for each part", len(parts))
	if t.err != nil {
		return t.err
	}
	other, err := newTrial(t.again)
	if err != nil {
		return err
	}
	defer other.Kill()
	other.start()
	for i, part := range parts {
		other.ask(link.Record{Kind: link.Import, A: into, B: int64(i), Data: part})
	}
	other.wantf(other.sum(0, from, load(into, from)) == sums[from], "an imported snapshot gives another checksum than in the process that exported it%s", mayBeTheGame)
	other.wantf(other.sum(0, from+1, other.advance(from, 0)) == sums[from+1], "the frame after an imported snapshot gives another checksum%s", mayBeTheGame)
	return other.err
}

func checkDump(t *trial) error {
	if t.start(); t.err == nil && !t.game.Has(link.GivesDump) {
		return skipped("it does not declare ability 4")
	}
	texts := t.ask(link.Record{Kind: link.Dump})[0].Bytes()
	t.wantf(len(texts) == 1, "it answers a dump with %d bytes records: want 1", len(texts))
	t.wantf(bytes.Contains(bytes.Join(texts, nil), []byte(" = ")), "its dump has no line of the form name = value")
	return t.err
}

func checkSpans(t *trial) error {
	t.start()
	requests, spans := []link.Record{save(0, 0), t.advance(0, 0), load(0, 0), t.advance(0, link.Resimulating)}, 0
	for i, answer := range t.ask(requests...) {
		declared := max(1, len(t.game.Parts))
		if requests[i].Kind == link.Advance {
			declared = len(t.game.Tasks)
		}
		for _, r := range answer.Caused {
			if r.Kind == link.Span || r.Kind == link.Zone {
				t.wantf(answer.Done.A <= r.A && r.A <= r.B && r.B <= answer.Done.B, "a %v from %d to %d is not within its %v, from %d to %d", r.Kind, r.A, r.B, requests[i].Kind, answer.Done.A, answer.Done.B)
			}
			if r.Kind == link.Span {
				spans++
				t.wantf(r.D >= 0 && r.D < int64(declared), "a span in a %v has the number %d, of %d that were declared", requests[i].Kind, r.D, declared)
			}
		}
	}
	if t.err == nil && spans+len(t.game.Tasks) == 0 {
		return skipped("it reports no tasks or parts")
	}
	t.wantf(spans > 0, "it declares tasks, and reports no span of any")
	return t.err
}

func checkBot(t *trial) error {
	if t.start(); t.err == nil && (t.Workload.Bot == nil || t.setup.Players*t.Workload.InputSize == 0) {
		return skipped("it declares no bot")
	}
	for frame := range frames {
		before, advance := t.sum(0, frame), t.advance(frame, 0)
		for player := range t.setup.Players {
			input := advance.Data[player*t.Workload.InputSize:][:t.Workload.InputSize]
			given := t.ask(link.Turn(game.Turn{Frame: frame, Player: player, Random: rand.Uint64(), Input: input}))[0].Bytes()
			t.wantf(len(given) == 1 && len(given[0]) == len(input), "it answers a bot with %d bytes records, of %d bytes in all: want one of %d", len(given), len(bytes.Join(given, nil)), len(input))
			copy(input, bytes.Join(given, nil))
		}
		t.wantf(t.sum(0, frame) == before, "its bot changes the state before frame %d: it may only read it", frame)
		t.ask(advance)
	}
	return t.err
}

func checkEnd(t *trial) error {
	t.start()
	t.wantf(t.err != nil || t.Finish(), "it goes on running after its requests have ended")
	return t.err
}
