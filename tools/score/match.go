package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// match is one rbbench run.
type match struct {
	name          string
	program, game string
	ticks         int
	inputs        func(frame int) []byte
	budget        time.Duration // 0 is rbbench's default
	base          string        // a library to gate the game against, or ""
}

// run plays a match in a new folder, which -keep keeps under the given name.
func (s *scorer) run(m match, folder string) (*result.Result, error) {
	dir, err := s.newFolder(folder)
	if err != nil {
		return nil, err
	}
	if s.keep == "" {
		defer os.RemoveAll(dir)
	}
	if err := m.writeInputs(filepath.Join(dir, "inputs.csv")); err != nil {
		return nil, err
	}
	args := []string{"run", m.game, "--inputs", "inputs.csv", "--workers", "2", "-o", "out"}
	if m.base != "" {
		args[0] = "gate"
		args = append(args, "--base", m.base, "--budget", "off")
	}
	if m.budget > 0 {
		args = append(args, "--budget", fmt.Sprintf("%dus", m.budget.Microseconds()))
	}
	if s.keep != "" {
		fmt.Printf("  in %s: %s=1 %s %s\n", dir, asProgram, m.program, strings.Join(args, " "))
	}
	var out, log bytes.Buffer
	command := exec.Command(m.program, append(args, "--json")...)
	command.Dir, command.Env, command.Stdout, command.Stderr = dir, append(os.Environ(), asProgram+"=1"), &out, &log
	run := (*exec.Cmd).Run
	if s.unprivileged {
		run = runUnprivileged
	}
	res := new(result.Result)
	// A gate's exit code is its verdict, which is graded.
	if err = run(command); err == nil || m.base != "" && out.Len() > 0 {
		err = json.Unmarshal(out.Bytes(), res)
	}
	if err == nil && m.base != "" && res.Comparison == nil {
		err = errors.New("the builds were not compared")
	}
	if err != nil {
		return nil, fmt.Errorf("%w\n%s%s", err, &log, &out)
	}
	s.noteSamplers(res)
	return res, s.openProfiles(filepath.Join(dir, "out", "profiles"))
}

// newFolder never reuses a folder, since a game may leave files in it.
func (s *scorer) newFolder(name string) (string, error) {
	if s.keep == "" {
		return os.MkdirTemp("", "rbbench-score-")
	}
	if err := os.MkdirAll(s.keep, 0o777); err != nil {
		return "", err
	}
	return os.MkdirTemp(s.keep, name+"-")
}

func (m match) writeInputs(path string) error {
	var recording bytes.Buffer
	w := replay.NewWriter(&recording, replay.WriterOptions{Players: len(m.inputs(0)) / game.PadSize, InputSize: game.PadSize})
	for frame := range m.ticks {
		if err := w.Write(replay.Pass{Frame: frame, Inputs: m.inputs(frame)}); err != nil {
			return err
		}
	}
	return errors.Join(w.Flush(), os.WriteFile(path, recording.Bytes(), 0o644))
}

var findPprof = sync.OnceValues(func() (string, error) {
	path, err := exec.Command("go", "tool", "-n", "pprof").Output()
	return string(bytes.TrimSpace(path)), err
})

func (s *scorer) openProfiles(dir string) error {
	pprof, err := findPprof()
	if err != nil {
		return fmt.Errorf("finding go tool pprof: %w", err)
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range paths {
		if out, err := exec.Command(pprof, "-top", path).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", path, err, out)
		}
		s.profiles++
	}
	return err
}
