package flight

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func open(t *testing.T, dir string) *Recorder {
	t.Helper()
	r, err := Open(filepath.Join(dir, "flight"))
	if err == nil {
		err = r.LogTo(filepath.Join(dir, "log"))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func TestRecordsSurviveWithoutTheWritersFlush(t *testing.T) {
	const stage = len(shared{}.stage)
	for name, sizes := range map[string][]int{
		"none": {}, "small": {1, 10, 100}, "exactly full": {stage - 1, 1, 1},
		"spilling": {stage / 2, stage / 2, stage / 2, 7}, "larger than the stage": {5, stage + 1, 3 * stage, 9},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			parent, writer := open(t, dir), open(t, dir)
			var want []byte
			for i, size := range sizes {
				record := bytes.Repeat([]byte{byte(i + 1)}, size)
				if err := writer.Log(record); err != nil {
					t.Fatal(err)
				}
				want = append(want, record...)
			}
			// The writer dies in the middle of a large record.
			if _, err := writer.log.WriteAt([]byte("torn"), int64(len(want))); err != nil {
				t.Fatal(err)
			}
			for range 2 {
				if err := parent.Flush(); err != nil {
					t.Fatal(err)
				}
				if got, err := os.ReadFile(filepath.Join(dir, "log")); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("the log differs: %d bytes, want %d (%v)", len(got), len(want), err)
				}
			}
		})
	}
}

func TestPositionIsShared(t *testing.T) {
	dir := t.TempDir()
	p := open(t, dir).Position()
	p.Tick, p.Running[MaxWorkers-1].Index = 12, 3
	if *open(t, dir).Position() != *p {
		t.Error("the other side sees another position")
	}
}
