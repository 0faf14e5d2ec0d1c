package replay

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/textfile/clipfile"
)

const (
	clipExtension = "." + clipfile.Name
	// unfinished ends the name of a clip that is being written.
	unfinished = ".part"
)

// pendingClip is a clip on its way to the disk.
type pendingClip struct {
	reason    Reason
	frame     int
	snapshots []Snapshot
	passes    []byte
}

// pending gathers a clip, which is whole if its passes go on from a snapshot.
func (r *Recorder) pending(reason Reason, frame int) (clip pendingClip, whole bool) {
	h := &r.history
	if h.count == 0 || !slices.ContainsFunc(h.held(), func(s Snapshot) bool { return s.Frame >= h.oldestPass().frame() && s.Frame < r.next }) {
		r.misused("replay: the clip of frame %d has no snapshot to start from: call Confirm and Snapshot after a tick's passes, with a frame that no later pass goes behind", frame)
		return clip, false
	}
	r.copied = h.appendPasses(r.copied[:0])
	return pendingClip{reason, frame, h.held(), r.copied}, true
}

// send hands a clip to the writer, if that is free.
func (r *Recorder) send(reason Reason, frame int) bool {
	if r.busy.Load() {
		return false
	}
	clip, whole := r.pending(reason, frame)
	if !whole {
		return false
	}
	r.due = false
	r.busy.Store(true)
	r.clips <- clip
	return true
}

func (r *Recorder) writeClips(clips <-chan pendingClip) {
	defer close(r.done)
	for clip := range clips {
		r.write(clip)
		r.busy.Store(false)
	}
}

// finishWriting ends the writer, and writes a desync clip that is still owed.
// If the disk has hung, the rings are left to the goroutines that wait for it.
func (r *Recorder) finishWriting() {
	close(r.clips)
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		<-r.done
		if !r.owesDesync() {
			return
		}
		if clip, whole := r.pending(Desync, r.desyncFrame); whole {
			r.write(clip)
		}
	}()
	select {
	case <-finished:
	case <-time.After(closeWait):
		r.misused("replay: a clip was still being written when the recorder closed: the disk is slow or has hung")
	}
}

func (r *Recorder) write(clip pendingClip) {
	if err := clip.store(r.options); err != nil {
		r.failed.CompareAndSwap(nil, new(fmt.Errorf("replay: a clip was not written: %w", err)))
	}
}

// store gives the file its name only when it is whole.
func (c pendingClip) store(o RecorderOptions) error {
	if err := os.MkdirAll(o.Dir, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(o.Dir)
	if err != nil {
		return err
	}
	// What a crash left unfinished counts too, or it could fill the disk.
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
		return !strings.HasSuffix(strings.TrimSuffix(e.Name(), unfinished), clipExtension)
	})
	if len(entries) >= o.MaxClips {
		return nil
	}
	sum := crc32.NewIEEE()
	_ = c.encode(sum, o) // a hash takes any bytes
	path := filepath.Join(o.Dir, fmt.Sprintf("%s-%d-%08x%s", c.reason, c.frame, sum.Sum32(), clipExtension))
	file, err := os.Create(path + unfinished)
	if err != nil {
		return err
	}
	err = errors.Join(c.encode(file, o), binary.Write(file, little, sum.Sum32()), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// encode writes all but the CRC. A bufio.Writer keeps its first error for Flush.
func (c pendingClip) encode(w io.Writer, o RecorderOptions) error {
	out := bufio.NewWriter(w)
	word := func(n int) { _, _ = out.Write(little.AppendUint32(out.AvailableBuffer(), uint32(n))) }
	_, _ = out.WriteString(clipMagic)
	_ = binary.Write(out, little, clipHeader{
		Version: clipVersion, Reason: uint32(1 + slices.Index(reasons, c.reason)), Players: uint32(o.Players), InputSize: uint32(o.InputSize),
		Frame: int32(c.frame), BuildSize: uint32(len(o.Build)), Threshold: int64(o.Threshold),
		Snapshots: uint32(len(c.snapshots)), Passes: uint32(len(c.passes) / (atInputs + o.Players*o.InputSize)),
	})
	_, _ = out.WriteString(o.Build)
	for _, s := range c.snapshots {
		word(s.Frame)
		word(len(s.Parts))
		for _, part := range s.Parts {
			word(len(part))
			_, _ = out.Write(part)
		}
	}
	_, _ = out.Write(c.passes)
	return out.Flush()
}
