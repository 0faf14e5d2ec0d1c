package crosscheck

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/textfile"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// match is a stored result, with the inputs and the checksum of every frame.
type match struct {
	*result.Result
	dir       string
	inputs    [][]byte // from the lead-in on
	checksums []uint64 // from tick 0 on
}

func load(dir string) (*match, error) {
	res, err := result.Load(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	m := &match{Result: res, dir: dir}
	straight := filepath.Join(dir, "straight.csv")
	_, err = os.Stat(straight)
	if errors.Is(err, fs.ErrNotExist) {
		err = m.readTicks()
	} else {
		err = m.readStraight(straight)
	}
	if err == nil && len(m.checksums) == 0 {
		err = fmt.Errorf("%s has no frames to compare: make it again, and let it finish", dir)
	}
	return m, err
}

func (m *match) readStraight(path string) error {
	recording, err := replay.Open(path)
	if err != nil {
		return err
	}
	for frame, pass := range recording.Passes {
		if m.inputs = append(m.inputs, pass.Inputs); frame < m.Settings.LeadIn {
			continue
		}
		if pass.Frame != frame || !pass.HasChecksum {
			return fmt.Errorf("%s lacks the checksum of frame %d: copy the whole folder again, or repeat the run", path, m.Settings.StartFrame+frame)
		}
		m.checksums = append(m.checksums, pass.Checksum)
	}
	return nil
}

// readTicks takes the checksums of the measured run. They are a straight run's
// too, as long as it predicted nothing and did not desync.
func (m *match) readTicks() error {
	switch {
	case m.Triage != nil:
		return fmt.Errorf("%s holds a triage of clips, which has no frames of its own: name the folder of one of its groups", m.dir)
	case m.Verification != nil && m.Settings.Players*m.Settings.InputSize == 0:
		return fmt.Errorf("%s keeps no checksums, as its game has no inputs: make both results with run", m.dir)
	case m.Verification != nil || m.Network != nil || m.Desynced():
		return fmt.Errorf("%s has no straight.csv, which holds each frame's checksum: copy the whole folder again, or make it with verify", m.dir)
	}
	path := filepath.Join(m.dir, "plans.bin")
	data, err := textfile.ReadRaw(path, plan.MaxBytes-1)
	if err != nil {
		return err
	}
	plans, err := plan.ParseStored(data)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	start, err := job.StoredStart(m.dir, m.Settings)
	if err != nil {
		return err
	}
	m.inputs = start.LeadInInputs()
	cursor := plans.Cursor()
	for _, tick := range m.Series[:min(len(m.Series), plans.Ticks)] {
		for _, pass := range cursor.Next().Passes {
			if pass.New {
				m.inputs, m.checksums = append(m.inputs, pass.Inputs), append(m.checksums, tick.Checksum)
			}
		}
	}
	return nil
}
