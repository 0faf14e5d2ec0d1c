// Package conform checks a program's implementation of the protocol, as
// docs/reference/conformance.md describes.
package conform

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

// Subject is a program that has said hello.
type Subject interface {
	Exchange(requests ...link.Record) ([]link.Record, error)
	// HasThread reports whether the hello gave the program's own process, and that has a thread.
	// known is false on a system that cannot tell.
	HasThread(thread int) (has, known bool)
	// Finish ends the requests, and reports whether the program then ends by itself.
	Finish() bool
	Kill()
}

// Starter starts the program afresh.
type Starter func() (Subject, link.Greeting, error)

// check is one thing that a program must do. It gets a process of its own.
type check struct {
	name, what string
	run        func(*trial) error
}

// skipped is the error of a check that does not apply.
type skipped string

func (s skipped) Error() string { return string(s) }

// Run makes all the checks, and calls failed after each that fails. Its own error is of
// a program that never says a hello.
func Run(start Starter, failed func()) ([]protocol.Conformance, error) {
	first, greeting, err := start()
	if err != nil {
		return nil, err
	}
	first.Kill()
	var outcomes []protocol.Conformance
	for _, c := range anyGameChecks {
		outcomes = append(outcomes, c.make(start, failed))
	}
	for _, c := range knownGameChecks {
		if greeting.Workload.Name == knownGame.Name {
			outcomes = append(outcomes, c.make(start, failed))
		} else {
			outcomes = append(outcomes, protocol.Conformance{Name: c.name, Outcome: protocol.Skipped, Detail: "it is not the conformance game"})
		}
	}
	return outcomes, nil
}

func (c check) make(start Starter, failed func()) protocol.Conformance {
	t, err := newTrial(start)
	if err == nil {
		defer t.Kill()
		err = c.run(t)
	}
	if _, skip := errors.AsType[skipped](err); skip {
		return protocol.Conformance{Name: c.name, Outcome: protocol.Skipped, Detail: err.Error()}
	} else if err != nil {
		failed()
		return protocol.Conformance{Name: c.name, Outcome: protocol.Failed, Detail: err.Error()}
	}
	return protocol.Conformance{Name: c.name, Outcome: protocol.Passed, Detail: c.what}
}

// slots is how many the checks use: as many as a run at depth 7.
const slots = 11

// trial is one process. Once a step fails, those after it do nothing, and err says why.
type trial struct {
	Subject
	link.Greeting
	again Starter
	setup game.Setup
	game  link.Game
	err   error
}

func newTrial(start Starter) (*trial, error) {
	s, greeting, err := start()
	return &trial{Subject: s, Greeting: greeting, again: start}, err
}

// wantf fails the trial unless something holds.
func (t *trial) wantf(holds bool, format string, args ...any) {
	if !holds && t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
}

// start starts the game, with the seed and the content that t.setup has.
func (t *trial) start(settings ...game.Setting) {
	content := t.setup.Content
	if t.setup, t.err = t.Workload.Setup(t.setup.Seed, settings...); t.err != nil {
		return
	}
	t.setup.Content = content
	var reply []link.Record
	if reply, t.err = t.Exchange(link.Starting(t.setup, slots, 1)...); t.err == nil {
		t.game, t.err = link.ReadGame(reply, t.PID)
	}
}

// ask returns an answer for each request, which are empty once the trial has failed.
func (t *trial) ask(requests ...link.Record) (answers []link.Answer) {
	var reply []link.Record
	if t.err == nil {
		reply, t.err = t.Exchange(requests...)
	}
	if t.err == nil {
		answers, t.err = link.Answers(nil, requests, reply)
	}
	return append(answers, make([]link.Answer, len(requests)-len(answers))...)
}

// sum makes requests, and then saves the state before a frame into a slot, and returns
// its checksum.
func (t *trial) sum(slot, frame int, first ...link.Record) int64 {
	answers := t.ask(append(first, save(slot, frame), link.Record{Kind: link.Checksum, A: int64(slot)})...)
	return answers[len(answers)-1].Done.C
}

func save(slot, frame int) link.Record {
	return link.Record{Kind: link.Save, A: int64(slot), B: int64(frame)}
}
func load(slot, frame int) link.Record {
	return link.Record{Kind: link.Load, A: int64(slot), B: int64(frame)}
}

// advance has inputs that differ by frame and by byte, and use the top bit. Those of a game
// that describes them are then made legal.
func (t *trial) advance(frame int, flags int64) link.Record {
	inputs := make([]byte, t.setup.Players*t.Workload.InputSize)
	for i := range inputs {
		inputs[i] = byte(89*frame + 53*i + 200)
	}
	if layout, _ := controls.New(t.Workload.Controls, t.Workload.InputSize); layout != nil { // checked when it was started
		for input := range slices.Chunk(inputs, layout.Size) {
			raw := slices.Clone(input)
			clear(input)
			for _, f := range layout.Fields {
				f.Set(input, f.Get(raw))
			}
		}
	}
	return link.Record{Kind: link.Advance, A: int64(frame), B: flags, Data: inputs}
}
