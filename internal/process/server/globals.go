package server

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"

	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/source/dl"
)

// globals runs on the game's thread, so the thread-local variables are the game's.
func (*server) globals(g *protocol.Globals, reply *protocol.Reply) error {
	lib, err := dl.Open(g.Library)
	if err != nil {
		return err
	}
	anchor := lib.Symbol(g.Anchor)
	if anchor == 0 {
		return fmt.Errorf("%s no longer exports %s", g.Library, g.Anchor)
	}
	base := anchor - uintptr(g.AnchorAddress)
	reply.Globals = &protocol.GlobalValues{Base: uint64(base), Drawn: map[string]int32{}}

	for _, r := range g.Regions {
		start := base
		if r.ThreadLocal {
			start = threadVariables(g.Library)
		}
		var memory []byte // none, if the thread's variables cannot be found
		if start != 0 {
			memory = unsafe.Slice((*byte)(dl.Pointer(start+uintptr(r.Address))), r.Size)
		}
		for _, p := range g.Write {
			if at := p.Offset - r.Offset; at > -len(p.Bytes) && at < len(memory) {
				copy(memory[max(at, 0):], p.Bytes[max(-at, 0):])
			}
		}
		if g.Read {
			reply.Globals.Image = appendNonZero(reply.Globals.Image, r.Offset, memory)
		}
	}
	if g.Read {
		reply.Globals.Mapped = movingMemory()
	}
	for _, name := range g.Draw {
		if generator := lib.Symbol(name); generator != 0 {
			reply.Globals.Drawn[name] = int32(dl.Call(generator))
		}
	}
	return nil
}

func appendNonZero(image []protocol.Patch, offset int, memory []byte) []protocol.Patch {
	var zeros [4096]byte
	for block := range slices.Chunk(memory, len(zeros)) {
		if !bytes.Equal(block, zeros[:len(block)]) {
			image = append(image, protocol.Patch{Offset: offset, Bytes: bytes.Clone(block)})
		}
		offset += len(block)
	}
	return image
}
