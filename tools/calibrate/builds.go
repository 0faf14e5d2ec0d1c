package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/rbbench/rbbench/result"
)

// layouts is how many executables are built of each version of the game. The
// linker places their functions differently, as any real change does.
const layouts = 3

// folder holds a calibration. What an interrupted one built or sized is kept, so
// that all its trials are of the same games.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// executable builds a version of the game, unless it is there.
func (f folder) executable(change string, layout int) (string, error) {
	name := fmt.Sprintf("game-%s-%d.exe", change, layout)
	flags := fmt.Sprintf("-X main.change=%s -randlayout=%d", change, crc32.ChecksumIEEE([]byte(name)))
	return f.build(name, "-ldflags", flags, "./calibrate/game")
}

func (f folder) build(name string, args ...string) (string, error) {
	if _, err := os.Stat(f.path(name)); err == nil {
		return f.path(name), nil
	}
	_, err := output(exec.Command("go", append([]string{"build", "-C", "tools", "-o", f.path(name)}, args...)...))
	return f.path(name), err
}

// remembered returns the number that a file holds, or else finds it and writes it there.
func (f folder) remembered(name string, find func() (int, error)) (int, error) {
	if text, err := os.ReadFile(f.path(name)); err == nil {
		return strconv.Atoi(string(text))
	}
	n, err := find()
	if err != nil {
		return 0, err
	}
	return n, os.WriteFile(f.path(name), []byte(strconv.Itoa(n)), 0o666)
}

// settings returns the arguments that give the game a condition's tick on this machine.
func (f folder) settings(c condition) ([]string, error) {
	args := func(visits int) []string {
		return []string{"--workers", "2", "--set", "threads=" + c.threads, "--set", "bound=" + c.bound, "--set", "visits=" + strconv.Itoa(visits)}
	}
	visits, err := f.remembered(fmt.Sprintf("visits-%v-%s-%s", c.tick, c.threads, c.bound), func() (int, error) {
		program, err := f.executable("0", 0)
		visits := 5000
		// A cache makes the cost of a visit depend on their number, so it takes a few tries.
		for tries := 0; tries < 3 && err == nil; tries++ {
			var res result.Result
			res, _, err = f.rbbench(exec.Command(program, append([]string{"run", "--ticks", "40", "--pause", "off", "--budget", "1s"}, args(visits)...)...))
			visits = int(int64(visits) * int64(c.tick) / max(1, res.Tick.P50))
		}
		return visits, err
	})
	return args(visits), err
}

// rbbench runs a command that gives a result, whatever its verdict.
func (f folder) rbbench(command *exec.Cmd) (res result.Result, exit int, err error) {
	command.Dir, command.Args = string(f), append(command.Args, "--json", "-o", "out")
	out, err := output(command)
	if malformed := json.Unmarshal(out, &res); malformed != nil {
		return res, 0, errors.Join(err, malformed)
	}
	return res, command.ProcessState.ExitCode(), nil
}

// output is command.Output, with an error that has what the command complained of.
func output(command *exec.Cmd) ([]byte, error) {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%v: %w\n%s", command, err, &complaints)
	}
	return out, err
}
