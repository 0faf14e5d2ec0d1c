package job

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/replay"
)

// SavedInputsSuffix follows a saved state's name in that of its recording.
const SavedInputsSuffix = ".csv"

// SavedStart is what --state and --inputs take to start where a job's first tick does.
type SavedStart struct {
	Frame int // that follows the state
	State []byte
	// Recording is CSV, or nil for a game whose inputs no recording can hold.
	Recording []byte
}

// SaveStart plays the lead-in, and saves the game.
func (j Job) SaveStart(ctx context.Context) (saved SavedStart, err error) {
	if err := j.TryState(ctx); err != nil {
		return saved, err
	}
	if j, err = j.WithInputs(ctx); err != nil {
		return saved, err
	}
	j.Notes.Stage("playing the lead-in", 0)
	err = j.onOneThread(plan.Straight(j.Match.Inputs, 1)).With(ctx, func(p *process.Session) error {
		if slices.Contains(p.Layout.Abilities, "slots") {
			return fmt.Errorf("%s keeps its snapshots in slots of its own, so there are no bytes to write: use --lead-in in each run", j.Settings.Workload.Name)
		}
		reply, err := p.Trace(ctx, protocol.Trace{Peek: &engine.Probe{State: true, NoDump: true}})
		if err == nil {
			saved.State = plan.StateOf("", reply.Inspection.Parts).Bytes
		}
		return err
	})
	if err != nil {
		return saved, err
	}
	saved.Frame = j.Match.Start.Origin()
	saved.Recording, err = j.Match.rest()
	return saved, err
}

// rest is a recording of the match without its lead-in.
func (m Match) rest() ([]byte, error) {
	o, passes := replay.WriterOptions{Players: m.Inputs.Players, InputSize: m.Inputs.Size}, TruePasses(m.Inputs, m.Ticks)
	if r := m.Recording; r != nil {
		o, passes = replay.WriterOptions{Players: r.Players, InputSize: r.InputSize}, slices.Values(r.Passes)
		for _, pass := range r.Passes {
			o.Confirmed, o.Checksum = o.Confirmed || pass.HasConfirmed, o.Checksum || pass.HasChecksum
		}
	}
	o.FirstFrame = m.Start.Origin()
	var text bytes.Buffer
	w := replay.NewWriter(&text, o)
	if w.Flush() != nil {
		return nil, nil //nolint:nilerr // no recording can hold such inputs
	}
	var err error
	for pass := range passes {
		if err = w.Write(pass); err != nil {
			break
		}
	}
	err = errors.Join(err, w.Flush())
	return text.Bytes(), err
}
