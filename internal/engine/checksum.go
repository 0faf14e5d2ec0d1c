package engine

import (
	"errors"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Checksum hashes the live gameplay state. Rules to ignore override the game's
// own checksum: if they name fields, the rest of the dump is hashed, and if they
// name bytes, the rest of the saved bytes.
func (e *Engine) Checksum() (sum uint64, err error) {
	mix := func(data []byte) { sum = bits.RotateLeft64(sum, 23)*0x9e3779b97f4a7c15 + xxh3.Hash(data) }
	err = e.untimed(func() error {
		switch {
		case e.ignore.Fields():
			e.ask(func() { e.dump = e.spec.Dump(e.dump[:0]) })
			for name, value := range e.ignore.Kept(e.dump) {
				mix(name)
				mix(value)
			}
		case e.remote != nil && !e.ignore.Bytes():
			sum, err = e.remoteChecksum()
			return err
		case e.spec.Checksum != nil && !e.ignore.Bytes():
			e.ask(func() { sum = e.spec.Checksum() })
		default:
			parts, err := e.liveParts()
			if err != nil {
				return err
			}
			for i, part := range e.ring.parts {
				if !part.Cosmetic {
					mix(e.ignore.Canonical(part.Name, parts[i], &e.masked))
				}
			}
		}
		return nil
	})
	if fault, ok := errors.AsType[*Fault](err); ok && fault.Task == "" {
		fault.Task = "checksum"
	}
	return sum, err
}

// liveParts returns the live state's bytes, which are valid until the next call into the game.
func (e *Engine) liveParts() ([][]byte, error) {
	if err := e.saveLive(); err != nil {
		return nil, err
	}
	if e.remote != nil {
		return e.export(e.current)
	}
	return e.ring.buffers[e.current], nil
}

// saveLive sees to it that a slot holds the live state.
func (e *Engine) saveLive() error {
	if e.current != noSlot {
		return nil
	}
	return e.save(e.ring.scratchSlot(), e.upcoming)
}

// checkIgnore refuses rules that the game cannot honour.
func (e *Engine) checkIgnore() error {
	var parts []string
	for _, part := range e.ring.parts {
		if e.ring.hasBytes {
			parts = append(parts, part.Name)
		}
	}
	return e.ignore.Check(parts, e.spec.Dump != nil)
}
