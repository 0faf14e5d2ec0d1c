// Package flight is the flight recorder of a game process: a file that both
// that process and its parent map into memory.
//
// The game process notes where it is and stages its timings there, with plain
// stores. So the parent sleeps through the measurement, and still has the
// tick, the task and every finished tick when the game dies without warning.
package flight

import (
	"errors"
	"os"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// MaxWorkers is the most workers a game process may have.
const MaxWorkers = 256

// Position is what the game process is doing. Its layout is part of the
// protocol between builds.
type Position struct {
	Beat  int64 // changes as long as the game makes progress
	Tick  int64
	Phase int64
	Frame int64 // as the game numbers it
	// Asked is 1 while the game works out its checksum or its dump, which are no
	// steps, and AskedBot while its bot plays. Older builds leave it 0.
	Asked int64
	// The size of a snapshot, and with its room to grow. Older builds leave them 0.
	StateBytes, SlotBytes int64
	// Exception is the last that Windows raised outside Go code. Older builds leave it 0.
	Exception Exception
	// Stage says what is being done before the first tick. Older builds leave it 0.
	Stage Stage
	_     [6]int64
	// Running holds each worker's task or part plus one, or zero, on cache
	// lines of its own.
	Running [MaxWorkers]struct {
		Index int64
		_     [15]int64
	}
}

// AskedBot is a value of Position.Asked.
const AskedBot = 2

// Stage is how far a game has got towards its match.
type Stage int64

// The stages. A game's set-up counts as InMatch, at tick -1.
const (
	InMatch Stage = iota
	LoadingState
	LeadingIn
)

// Exception is a fault as Windows reports it, with the address of its instruction.
type Exception struct{ Code, Address uint64 }

type shared struct {
	position Position
	// logged counts the bytes of whole records, and flushed those of them
	// that are in the log file. The rest are at the front of stage.
	logged, flushed int64
	stage           [256 << 10]byte
}

// Recorder is one side's view of the file.
type Recorder struct {
	file    *os.File // open while it is mapped: on Windows, unmapping flushes it
	mapping mmap.MMap
	shared  *shared
	log     *os.File
}

// Open maps the recorder at path, creating it if need be.
func Open(path string) (*Recorder, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	mapping, err := mapShared(file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Recorder{file: file, mapping: mapping, shared: (*shared)(unsafe.Pointer(&mapping[0]))}, nil
}

func mapShared(file *os.File) (mmap.MMap, error) {
	info, err := file.Stat()
	if err == nil && info.Size() == 0 {
		// Written out, since a full disk would fault a sparse mapping later.
		_, err = file.Write(make([]byte, unsafe.Sizeof(shared{})))
	}
	if err != nil {
		return nil, err
	}
	return mmap.MapRegion(file, int(unsafe.Sizeof(shared{})), mmap.RDWR, 0, 0)
}

// Position returns the shared position.
func (r *Recorder) Position() *Position { return &r.shared.position }

// LogTo names the file that records end up in. Both sides call it.
func (r *Recorder) LogTo(path string) (err error) {
	r.log, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	return err
}

// Log adds a record, whole or not at all.
func (r *Recorder) Log(record []byte) error {
	s := r.shared
	if staged := int(s.logged - s.flushed); staged+len(record) <= len(s.stage) {
		copy(s.stage[staged:], record)
		s.logged += int64(len(record))
		return nil
	}
	if err := r.Flush(); err != nil {
		return err
	}
	if len(record) <= len(s.stage) {
		return r.Log(record)
	}
	if _, err := r.log.WriteAt(record, s.logged); err != nil {
		return err
	}
	s.flushed += int64(len(record))
	s.logged = s.flushed
	return nil
}

// Flush makes the log file hold exactly the records so far. The parent calls
// it once the game process is idle or dead.
func (r *Recorder) Flush() error {
	s := r.shared
	staged := min(max(0, s.logged-s.flushed), int64(len(s.stage)))
	if _, err := r.log.WriteAt(s.stage[:staged], s.flushed); err != nil {
		return err
	}
	s.flushed += staged
	return r.log.Truncate(s.flushed)
}

// Close unmaps the recorder. Its Position must not be used afterwards.
func (r *Recorder) Close() error {
	err := errors.Join(r.mapping.Unmap(), r.file.Close())
	if r.log != nil {
		err = errors.Join(err, r.log.Close())
	}
	return err
}
