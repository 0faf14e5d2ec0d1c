package harness

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/catalog"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/verify"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// writeRecording stores passes in the result's folder. It writes nothing for a
// game whose inputs no recording can hold.
func (j *Job) writeRecording(name string, o replay.WriterOptions, passes iter.Seq[replay.Pass]) (written bool, err error) {
	o.Players, o.InputSize, o.FirstFrame = j.inputs.Players, j.inputs.Size, j.res.Settings.FirstFrame
	if replay.NewWriter(new(bytes.Buffer), o).Flush() != nil {
		return false, nil
	}
	file, err := os.Create(filepath.Join(j.dir, name))
	if err != nil {
		return false, err
	}
	w := replay.NewWriter(file, o)
	for pass := range passes {
		if err = w.Write(pass); err != nil {
			break
		}
	}
	return true, errors.Join(err, w.Flush(), file.Close())
}

// writeStraight stores the straight run, for other builds to be compared with.
func (j *Job) writeStraight(sums []uint64) error {
	if len(sums) == 0 {
		return nil
	}
	_, err := j.writeRecording(straightFile, replay.WriterOptions{Checksum: true}, func(yield func(replay.Pass) bool) {
		for frame, sum := range sums {
			if !yield(replay.Pass{Frame: frame, Inputs: j.inputs.Frame(frame), Checksum: sum, HasChecksum: true}) {
				return
			}
		}
	})
	return err
}

var unsafeInName = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

// writeExhibit stores a desync's states and recording, and names them in d.
func (j *Job) writeExhibit(d *result.Desync, report *verify.Report) error {
	if err := os.MkdirAll(filepath.Join(j.dir, desyncDir), 0o777); err != nil {
		return err
	}
	x := report.Exhibit
	var errs []error
	write := func(name string, data []byte) {
		d.States = append(d.States, path.Join(desyncDir, name))
		errs = append(errs, os.WriteFile(filepath.Join(j.dir, desyncDir, name), data, 0o666))
	}
	for i, state := range []*engine.Inspection{x.Expected, x.Actual} {
		if state == nil {
			continue
		}
		side := [...]string{"expected", "actual"}[i]
		if len(state.Dump) > 0 {
			write(side+".txt", state.Dump)
		}
		for n, data := range state.Parts {
			write(fmt.Sprintf("%s-%d-%.40s.bin", side, n, unsafeInName.ReplaceAllString(report.Layout.Parts[n].Name, "_")), data)
		}
	}
	name, passes, o := path.Join(desyncDir, "inputs.csv"), x.Passes, replay.WriterOptions{Confirmed: x.RolledBack}
	if d.Check == verify.Recording {
		passes, o.Checksum = j.recordedPasses(), true
	}
	written, err := j.writeRecording(name, o, passes)
	if written {
		d.Recording = name
	}
	d.Reproduce = j.verifyArguments(written, written && x.RolledBack)
	return errors.Join(append(errs, err)...)
}

// recordedPasses yields the true inputs with the recording's own checksums.
func (j *Job) recordedPasses() iter.Seq[replay.Pass] {
	last := make([]replay.Pass, j.plans.Ticks)
	for _, pass := range j.recording.Passes {
		if pass.Frame < len(last) {
			pass.Inputs = j.inputs.Frame(pass.Frame)
			last[pass.Frame] = pass
		}
	}
	return slices.Values(last)
}

// verifyArguments spells out the settings that bear on a verification.
func (j *Job) verifyArguments(recording, rolledBack bool) []string {
	s := j.res.Settings
	if full, err := filepath.Abs(s.Source); err == nil && catalog.IsModel(s.Source) {
		s.Source = full // the report's reader is in another folder
	}
	args := []string{"verify", s.Source, "--seed", strconv.FormatUint(s.Seed, 10), "--rollback", strconv.Itoa(s.Rollback)}
	// A recording's rollbacks need every pass saved. Under another strategy the
	// same settings bring the same rollbacks about again.
	if all := s.Save == string(plan.SaveAll); all && rolledBack {
		args[len(args)-1] = RollbackRecorded
	} else if !all && s.Net != "" {
		args = append(args, "--net", s.Net)
	}
	args = append(append(args, "--workers", strconv.Itoa(s.Workers)), SaveFlags(s)...)
	if !recording {
		args = append(args, "--ticks", strconv.Itoa(s.Ticks))
	}
	for _, p := range j.options.Settings {
		args = append(args, "--set", p.Name+"="+p.Value)
	}
	if s.Content != "" {
		args = append(args, "--content", s.Content)
	}
	if len(s.Ignore) > 0 {
		args = append(args, "--ignore", strings.Join(s.Ignore, ","))
	}
	if len(j.options.Skip) > 0 {
		args = append(args, "--skip", strings.Join(j.options.Skip, ","))
	}
	return args
}

// SaveFlags spells out a run's save strategy.
func SaveFlags(s result.Settings) []string {
	if t := s.Speculative; t != nil {
		return []string{"--save", s.Save, "--save-midpoint", depthOrOff(t.Midpoint), "--save-last", depthOrOff(t.Last)}
	}
	return []string{"--save", s.Save}
}

func depthOrOff(depth int) string {
	if depth < 0 {
		return "off"
	}
	return strconv.Itoa(depth)
}
