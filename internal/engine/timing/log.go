package timing

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Magic opens a log, and holds its version. Each tick follows as a record: a
// little-endian 32-bit length and that many bytes of varints. Released builds
// write it, so it cannot change.
const Magic = name + "1\n"

const (
	name        = "rbtimings "
	lengthBytes = 4
	maxRecord   = 256 << 20

	// readAhead is read at a time, except to pass over a record of more than
	// seekOver bytes, which costs more to read than a system call does.
	readAhead, seekOver = 64 << 10, 2 << 10
	// leastStretch is about a millisecond's work, which is worth a goroutine.
	leastStretch = 256 << 10
)

// ErrNoSpans is why a file of totals cannot be read as a log.
var ErrNoSpans = errors.New("the file has each step's totals, not its spans")

// log is an open file of timings.
type log struct {
	*os.File
	size   int64
	buffer []byte
	at     int64 // where buffer lies in the file
}

// open checks that the file at path starts with magic.
func open(path, magic string) (*log, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() { // a pipe could block for ever
		return nil, fmt.Errorf("%s is not a plain file: %s", path, cure)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &log{File: file, size: info.Size()}
	const longestHeader = 32
	start, _ := f.read(0, int(min(longestHeader, f.size)), 0) // a failure is a foreign header
	if strings.HasPrefix(string(start), magic) {
		return f, nil
	}
	file.Close()
	return nil, refusal(path, string(start))
}

const cure = "copy the whole folder again, or repeat the run"

// refusal says what is wrong with a file that starts so.
func refusal(path, start string) error {
	header, _, _ := strings.Cut(start, "\n")
	number, ours := strings.CutPrefix(header, name)
	switch version, err := strconv.Atoi(number); {
	case strings.HasPrefix(start, totalsMagic):
		return fmt.Errorf("%s: %w", path, ErrNoSpans)
	case ours && err == nil && version > totalsVersion:
		return fmt.Errorf("%s: the timings have format %d, and this rbbench reads up to %d: use a newer rbbench", path, version, totalsVersion)
	}
	return fmt.Errorf("%s does not hold timings that this rbbench reads: %s", path, cure)
}

func damaged(path string, tick int) error {
	return fmt.Errorf("%s is damaged at tick %d: %s", path, tick, cure)
}

// read returns the n bytes at offset. If it must go to the file, it takes up to ahead more.
func (f *log) read(offset int64, n, ahead int) ([]byte, bool) {
	if offset+int64(n) > f.size {
		return nil, false
	}
	if offset < f.at || offset+int64(n) > f.at+int64(len(f.buffer)) {
		size := int(min(int64(n+ahead), f.size-offset))
		f.buffer, f.at = slices.Grow(f.buffer[:0], size)[:size], offset
		if _, err := io.ReadFull(io.NewSectionReader(f, offset, int64(size)), f.buffer); err != nil {
			return nil, false
		}
	}
	return f.buffer[offset-f.at:][:n], true
}

// Stretch is some consecutive ticks of a log.
type Stretch struct {
	First, Ticks int

	path     string
	from, to int64 // in the file
}

// walk calls see with the place and length of each record of s, until that reports damage.
func (f *log) walk(s Stretch, see func(tick int, offset int64, n int) (sound bool)) error {
	ahead := readAhead
	for tick, offset := s.First, s.from; offset < s.to; tick++ {
		header, ok := f.read(offset, lengthBytes, ahead)
		if !ok {
			return damaged(s.path, tick)
		}
		n := int64(binary.LittleEndian.Uint32(header))
		if offset += lengthBytes; n > min(maxRecord, s.to-offset) || !see(tick, offset, int(n)) {
			return damaged(s.path, tick)
		}
		if offset, ahead = offset+n, readAhead; n > seekOver {
			ahead = 0
		}
	}
	return nil
}

// Split divides the log at path into stretches of like size, which can be read side by
// side. There is at least one, and there are no more than most.
func Split(path string, most int) ([]Stretch, error) {
	f, err := open(path, Magic)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	whole := Stretch{path: path, from: int64(len(Magic)), to: f.size}
	size := f.size / max(1, min(int64(most), f.size/leastStretch))
	stretches := []Stretch{whole}
	err = f.walk(whole, func(tick int, offset int64, _ int) bool {
		if start := offset - lengthBytes; start > size*int64(len(stretches)) && len(stretches) < most {
			stretches[len(stretches)-1].to = start
			stretches = append(stretches, Stretch{First: tick, path: path, from: start, to: f.size})
		}
		stretches[len(stretches)-1].Ticks++
		return true
	})
	return stretches, err
}

// Read calls visit for each tick in the log at path for which want returns true;
// a nil want takes all. The Tick is valid only during the call.
func Read(path string, l *Layout, want func(tick int) bool, visit func(tick int, t *Tick)) error {
	return Stretch{path: path, from: int64(len(Magic))}.Read(l, want, visit)
}

// Read is the function [Read], for the ticks of s.
func (s Stretch) Read(l *Layout, want func(tick int) bool, visit func(tick int, t *Tick)) error {
	f, err := open(s.path, Magic)
	if err != nil {
		return err
	}
	defer f.Close()
	if s.to == 0 {
		s.to = f.size
	}
	var t Tick
	return f.walk(s, func(tick int, offset int64, n int) bool {
		if want != nil && !want(tick) {
			return true
		}
		record, ok := f.read(offset, n, readAhead)
		if ok = ok && t.decode(record, l); ok {
			visit(tick, &t)
		}
		return ok
	})
}
