package timing

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"os"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/rbbench/rbbench/internal/plan/wire"
)

// totalsMagic opens a file of totals. Zstandard frames follow, each with a checksum.
// They unpack to a record for each tick, framed as in a log.
const (
	totalsVersion = 2
	totalsMagic   = name + "2\n"
)

const (
	// A rounded sum counts in the largest power of two of which its tick has
	// leastUnits. So it is off by at most an 8,000th of the tick.
	leastUnits = 4000
	// whole is added to the phase of a step that is all in task 0 or part 0, and so has no sums.
	whole = int64(Phases)
	// maxSums bounds the memory that a damaged tick can ask for.
	maxSums = maxRecord / 16
	// window bounds the memory that packing and unpacking take. Times are too noisy
	// to repeat further back.
	window = 128 << 10
)

// Totals is what a result keeps of every tick: its steps, and how their time divides.
type Totals struct {
	// Steps are as in a Tick, but their SpanEnd is a place in Sums.
	Steps     []Step
	Throttled int64
	// Sums has, for each step, one for every index of its phase.
	Sums []Sum
}

// Sum is the time of one task or part in a step.
type Sum struct {
	Time   int64 // over all its chunks
	OnPath int64 // on the step's critical path
}

// Of returns the sums of step i, by task or part.
func (t *Totals) Of(i int) []Sum {
	if i == 0 {
		return t.Sums[:t.Steps[0].SpanEnd]
	}
	return t.Sums[t.Steps[i-1].SpanEnd:t.Steps[i].SpanEnd]
}

// coder turns totals into records and back. A task takes much the same time in each
// pass, so a sum is stored as its change since the tick's last step of the same phase.
type coder struct {
	last [Phases][]int64 // in units, by phase and index
}

func (c *coder) startTick() {
	for phase := range c.last {
		clear(c.last[phase])
	}
}

func (c *coder) lastOf(phase Phase, width int) []int64 {
	if len(c.last[phase]) < width {
		c.last[phase] = make([]int64, width)
	}
	return c.last[phase][:width]
}

// append encodes t onto dst. The steps' own times are never rounded.
func (c *coder) append(dst []byte, t *Totals, exact bool) []byte {
	at, shift := len(dst), 0
	if !exact && len(t.Steps) > 0 {
		shift = max(0, bits.Len64(uint64(t.Steps[len(t.Steps)-1].End/leastUnits))-1)
	}
	dst = wire.Append(binary.LittleEndian.AppendUint32(dst, 0), t.Throttled, int64(shift), int64(len(t.Steps)))
	c.startTick()
	var last Step
	for i, s := range t.Steps {
		kind, sums, length := int64(s.Phase), t.Of(i), s.End-last.End
		if len(sums) > 0 && sums[0] == (Sum{length, length}) && !slices.ContainsFunc(sums[1:], func(s Sum) bool { return s != Sum{} }) {
			kind, sums = kind+whole, nil
		}
		dst = wire.Append(dst, kind, int64(s.Frame-last.Frame), length)
		dst, last = appendSums(dst, sums, c.lastOf(s.Phase, len(sums)), shift), s
	}
	binary.LittleEndian.PutUint32(dst[at:], uint32(len(dst)-at-lengthBytes))
	return dst
}

// appendSums writes twice each change, in units of 1<<shift. For the few that are on the
// path it adds 1, and writes how much of the time is not.
func appendSums(dst []byte, sums []Sum, last []int64, shift int) []byte {
	half := int64(1) << shift >> 1
	for i, sum := range sums {
		time, onPath := (sum.Time+half)>>shift, (sum.OnPath+half)>>shift
		if change := 2 * (time - last[i]); onPath == 0 {
			dst = binary.AppendVarint(dst, change)
		} else {
			dst = wire.Append(dst, change+1, time-onPath)
		}
		last[i] = time
	}
	return dst
}

// decode fills t from a record, reusing its memory.
func (c *coder) decode(t *Totals, record []byte, l *Layout) bool {
	in := &wire.Reader{Data: record}
	t.Throttled, t.Steps, t.Sums = in.Int(), t.Steps[:0], t.Sums[:0]
	shift := in.Int()
	if shift < 0 || shift >= 63 {
		return false
	}
	c.startTick()
	var s Step
	for range in.Count() {
		kind, frames, length := in.Int(), in.Int(), in.Int()
		phase := Phase(kind % whole)
		width := l.Width(phase)
		if in.Bad || kind < 0 || kind >= 2*whole || phase == Outside || width == 0 || s.SpanEnd+width > maxSums || s.End+length < s.End {
			return false
		}
		s = Step{phase, s.Frame + int(frames), s.End + length, s.SpanEnd + width}
		t.Steps, t.Sums = append(t.Steps, s), append(t.Sums, make([]Sum, width)...)
		if sums := t.Sums[s.SpanEnd-width:]; kind >= whole {
			sums[0] = Sum{length, length}
		} else {
			readSums(in, sums, c.lastOf(phase, width), shift)
		}
	}
	return !in.Bad && len(in.Data) == 0
}

func readSums(in *wire.Reader, sums []Sum, last []int64, shift int64) {
	for i := range sums {
		change := in.Int()
		last[i] += change >> 1
		if sums[i].Time = last[i] << shift; change&1 != 0 {
			sums[i].OnPath = (last[i] - in.Int()) << shift
		}
	}
}

// Packer compresses the totals of consecutive ticks, in memory.
type Packer struct {
	packed  bytes.Buffer
	encoder *zstd.Encoder
	coder   coder
	record  []byte
	err     error
}

// NewPacker returns a packer that has no ticks yet.
func NewPacker() *Packer {
	p := new(Packer)
	// Nearly all the gain is in coding the bytes, so a longer search for repeats adds nothing.
	p.encoder, p.err = zstd.NewWriter(&p.packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
		zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
	return p
}

// Add takes the next tick. Unless exact, its sums are rounded.
func (p *Packer) Add(t *Totals, exact bool) {
	if p.record = p.coder.append(p.record[:0], t, exact); p.err == nil {
		_, p.err = p.encoder.Write(p.record)
	}
}

// WriteTotals writes the packers' ticks, in order, as the file at path.
func WriteTotals(path string, packers ...*Packer) error {
	data := []byte(totalsMagic)
	for _, p := range packers {
		if p.err != nil {
			return p.err
		} else if err := p.encoder.Close(); err != nil {
			return err
		}
		data = append(data, p.packed.Bytes()...)
	}
	return os.WriteFile(path, data, 0o666)
}

// ReadTotals is [Read] for a file of totals.
func ReadTotals(path string, l *Layout, want func(tick int) bool, visit func(tick int, t *Totals)) error {
	f, err := open(path, totalsMagic)
	if err != nil {
		return err
	}
	defer f.Close()
	packed := io.NewSectionReader(f, int64(len(totalsMagic)), f.size)
	in, err := zstd.NewReader(bufio.NewReader(packed), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return err
	}
	defer in.Close()
	var (
		c      coder
		t      Totals
		record bytes.Buffer // grows only with what is really there
		header [lengthBytes]byte
	)
	for tick := 0; ; tick++ {
		if _, err := io.ReadFull(in, header[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(path, tick)
		}
		record.Reset()
		n, wanted := int64(binary.LittleEndian.Uint32(header[:])), want == nil || want(tick)
		if _, err := io.CopyN(&record, in, min(n, maxRecord)); err != nil || n > maxRecord || wanted && !c.decode(&t, record.Bytes(), l) {
			return damaged(path, tick)
		}
		if wanted {
			visit(tick, &t)
		}
	}
}
