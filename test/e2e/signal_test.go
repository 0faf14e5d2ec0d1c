//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

var stalled = regexp.MustCompile(`stalled in process (\d+)\n`)

// stall starts a run in a process group of its own, and waits until the game
// has stopped in faultFrame.
func (s *sandbox) stall() (p *process, child int) {
	p = s.command("run --set fault=stall --timeout 10m" + untimed)
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.start()
	eventually(s.t, "the game stalls", func() bool { return stalled.MatchString(p.stderr.String()) })
	child, err := strconv.Atoi(stalled.FindStringSubmatch(p.stderr.String())[1])
	if err != nil || gone(child) {
		s.t.Fatalf("no game process %d: %v", child, err)
	}
	return p, child
}

// gone counts a zombie as gone: a container may have nothing that reaps orphans.
func gone(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // only Linux has it
	return bytes.Contains(stat, []byte(") Z ")) || syscall.Kill(pid, 0) != nil
}

func (p *process) signal(sig syscall.Signal, group bool) *process {
	p.t.Helper()
	pid := p.cmd.Process.Pid
	if group {
		pid = -pid
	}
	if err := syscall.Kill(pid, sig); err != nil {
		p.t.Fatal(err)
	}
	return p
}

func TestAnInterruptKeepsWhatWasMeasured(t *testing.T) {
	for name, c := range map[string]struct {
		signal syscall.Signal
		group  bool
	}{
		"to the process":        {syscall.SIGINT, false},
		"to the group":          {syscall.SIGINT, true},
		"terminating the group": {syscall.SIGTERM, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			p, child := s.stall()
			p.signal(c.signal, c.group).wait().wantExit(3)
			if !gone(child) {
				t.Error("the game process lives on")
			}
			wantEmpty(t, s.temp)
			res := s.load(defaultOut)
			if !res.Interrupted || res.Verdict != result.Inconclusive || res.Crash != nil || len(res.Series) != faultFrame {
				t.Errorf("%s with %d ticks: %s", res.Verdict, len(res.Series), res.Reason)
			}
		})
	}
}

func TestAnInterruptedRunGoesBesideAFinishedOne(t *testing.T) {
	s := newSandbox(t)
	s.run("run --ticks 30" + untimed).wantExit(0)
	finished := s.read(defaultOut, "result.json")
	p, _ := s.stall()
	p.signal(syscall.SIGINT, true).wait().wantExit(3)
	wantText(t, p.stdout.String(), defaultOut+"/interrupted/report.html")
	if !bytes.Equal(finished, s.read(defaultOut, "result.json")) {
		t.Error("the finished result was changed")
	}
	if res := s.load(defaultOut, "interrupted"); !res.Interrupted || res.Ticks != faultFrame {
		t.Errorf("%d ticks: %s", res.Ticks, res.Reason)
	}
}

func TestKillingTheParentEndsTheGame(t *testing.T) {
	p, child := newSandbox(t).stall()
	p.signal(syscall.SIGKILL, false).wait()
	eventually(t, "the game process ends", func() bool { return gone(child) })
}

func init() {
	register(game.Workload{Name: "hung-up", Players: 2, InputSize: 2, New: func(game.Setup) (game.Game, error) {
		return new(counter), syscall.Kill(os.Getpid(), syscall.SIGHUP)
	}})
}

// A stopped process gets SIGHUP when the shell that started its job ends.
func TestAHangUpOfTheGameAloneIsNoCrash(t *testing.T) {
	newSandbox(t).run("gate hung-up --ticks 30" + untimed).wantExit(0)
}
