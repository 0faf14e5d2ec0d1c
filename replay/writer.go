package replay

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// WriterOptions gives the shape of the rows that a [Writer] writes.
type WriterOptions struct {
	Players    int  // from 1 to 64
	InputSize  int  // bytes a player a frame, from 1 to 1024
	FirstFrame int  // added to every frame number written
	Confirmed  bool // write the confirmed column
	Checksum   bool // write the checksum column
}

// Writer writes a recording as CSV. It buffers, so call [Writer.Flush] at the
// end. It is not safe for concurrent use.
type Writer struct {
	out     *bufio.Writer
	options WriterOptions
	order   frameOrder
	row     []byte
	invalid error
}

// NewWriter returns a Writer to w. If the options are out of range, Write and
// Flush say so.
func NewWriter(w io.Writer, o WriterOptions) *Writer {
	if o.Players < 1 || o.Players > maxPlayers || o.InputSize < 1 || o.InputSize > maxInputSize {
		return &Writer{invalid: fmt.Errorf("replay: %d players of %d bytes: want Players from 1 to %d and InputSize from 1 to %d",
			o.Players, o.InputSize, maxPlayers, maxInputSize)}
	}
	const numbersSize = 64 // frame, confirmed and checksum at their longest
	row := make([]byte, 0, numbersSize+o.Players*(len(",0x")+2*o.InputSize))
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString(o.header()) // it fits the buffer, so it cannot fail
	return &Writer{out: out, options: o, row: row}
}

// Write adds one pass, and allocates nothing. It keeps no reference to
// p.Inputs. A pass that [Open] would refuse, such as one that skips a frame,
// is an error and is left out.
func (w *Writer) Write(p Pass) error {
	if w.invalid != nil {
		return w.invalid
	}
	o := w.options
	if len(p.Inputs) != o.Players*o.InputSize {
		return fmt.Errorf("replay: frame %d has %d bytes of inputs: want %d for each of %d players", p.Frame, len(p.Inputs), o.InputSize, o.Players)
	}
	confirmed := int64(p.Confirmed) + int64(o.FirstFrame)
	if o.Confirmed && p.HasConfirmed && (confirmed < -maxFrameNumber || confirmed > maxFrameNumber) {
		return errors.New("replay: the confirmed frame is out of range: use -1 for none")
	}
	frame := int64(p.Frame) + int64(o.FirstFrame)
	if err := w.order.advance(frame); err != nil {
		return fmt.Errorf("replay: %w", err)
	}
	row := strconv.AppendInt(w.row[:0], frame, 10)
	for input := range slices.Chunk(p.Inputs, o.InputSize) {
		row = hex.AppendEncode(append(row, ",0x"...), input)
	}
	if o.Confirmed {
		row = append(row, ',')
		if p.HasConfirmed {
			row = strconv.AppendInt(row, confirmed, 10)
		}
	}
	if o.Checksum {
		row = append(row, ',')
		if p.HasChecksum {
			var sum [8]byte
			binary.BigEndian.PutUint64(sum[:], p.Checksum)
			row = hex.AppendEncode(append(row, "0x"...), sum[:])
		}
	}
	_, err := w.out.Write(append(row, '\n'))
	return err
}

// Flush writes out the buffered rows.
func (w *Writer) Flush() error {
	if w.invalid != nil {
		return w.invalid
	}
	return w.out.Flush()
}

func (o WriterOptions) header() string {
	header := "frame"
	for player := range o.Players {
		header += ",p" + strconv.Itoa(player+1)
	}
	if o.Confirmed {
		header += ",confirmed"
	}
	if o.Checksum {
		header += ",checksum"
	}
	return header + "\n"
}
