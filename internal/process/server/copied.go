package server

import (
	"slices"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/source/memory"
)

// copied is a library whose snapshots are copies of its memory. The addresses in them
// hold only in this process, so they are replaced in whatever leaves it.
type copied struct {
	*memory.Memory
	ownChecksum bool
}

func (s *server) openMemory(o *protocol.Open) (game.Workload, error) {
	if o.Launch != nil {
		return game.Workload{}, source.ErrNoMemory
	}
	w, m, err := source.OpenMemory(s.workloads.Named(o.Source))
	if err == nil {
		s.native, s.copied = true, &copied{Memory: m}
	}
	return w, err
}

// wrap gives g a checksum that holds in every process, and has each look at the state check
// for heap memory outside it. It takes over the rules that would have the engine hash bytes.
func (c *copied) wrap(g game.Game, o *engine.Options) (game.Game, error) {
	spec, rules := game.SpecOf(g), o.Ignore
	var parts []string
	for _, part := range spec.Parts {
		parts = append(parts, part.Name)
	}
	if err := rules.Check(parts, spec.Dump != nil); err != nil {
		return nil, err
	}
	checksum, dump := spec.Checksum, spec.Dump
	c.ownChecksum = checksum != nil
	var scratch []byte
	canonical := func(part string, data []byte) []byte { return rules.Canonical(part, data, &scratch) }
	spec.Checksum = func() uint64 {
		if checksum == nil || rules.Bytes() {
			return c.Checksum(canonical)
		}
		c.Check()
		return checksum()
	}
	if rules.Fields() {
		spec.Dump = func(dst []byte) []byte { c.Check(); return dump(dst) }
	} else {
		o.Ignore = ignore.Rules{}
	}
	return game.New(spec)
}

// dispatchCopied is dispatch, with what such a game needs around it.
func (s *server) dispatchCopied(r protocol.Request, reply *protocol.Reply) error {
	if s.copied != nil {
		s.copied.Thorough(r.Trace != nil || r.Begin != nil)
	}
	if s.copied != nil && r.SkipTo != nil {
		s.copied.Import(r.SkipTo.Parts)
	}
	err := s.dispatch(r, reply)
	switch {
	case s.copied == nil:
	case s.copied.Failure() != "":
		return &engine.Fault{Message: s.copied.Failure()}
	case reply.Layout != nil && !s.copied.ownChecksum:
		reply.Layout.Abilities = slices.DeleteFunc(reply.Layout.Abilities, func(name string) bool { return name == "checksum" })
	case reply.Inspection != nil && (r.Trace == nil || r.Trace.Rehearsal == nil): // a rehearsal's parts are only differences
		s.copied.Export(reply.Inspection.Parts)
	}
	return err
}
