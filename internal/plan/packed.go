package plan

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	// A result keeps its plans packed: the magic, packedVersion in place of a list's
	// version, and a list in Zstandard frames. A later list must skip this number.
	packedVersion = 2
	// packWindow holds many ticks, each of which repeats most inputs of the one before.
	packWindow = 128 << 10
)

// Packed returns the list as a result keeps it.
func (l *List) Packed() []byte {
	packer, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(packWindow), // fails only on a wrong option
		zstd.WithSingleSegment(false), zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
	return packer.EncodeAll(l.Bytes(), binary.LittleEndian.AppendUint32([]byte(magic), packedVersion))
}

// ParseStored is Parse for the plans of a result, which may be packed.
func ParseStored(data []byte) (*List, error) {
	rest, ours := bytes.CutPrefix(data, []byte(magic))
	if !ours || len(rest) < 4 || binary.LittleEndian.Uint32(rest) <= version {
		return Parse(data)
	}
	if v := binary.LittleEndian.Uint32(rest); v > packedVersion {
		return nil, fmt.Errorf("the plans have format %d, and this rbbench reads up to %d: use a newer rbbench", v, packedVersion)
	}
	in, err := zstd.NewReader(bytes.NewReader(rest[4:]), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(packWindow))
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if data, err = io.ReadAll(io.LimitReader(in, MaxBytes)); err != nil {
		return nil, errDamaged
	}
	return Parse(data)
}
