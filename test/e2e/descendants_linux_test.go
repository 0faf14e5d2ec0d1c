package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rbbench/rbbench/game"
)

// startHelpers is a script that leaves behind a child, a grandchild, and an orphan
// with a session and an environment of its own. All hold the game's output open.
const startHelpers = `
sleep 200 & echo $! >> helpers
sh -c 'sleep 200 & echo $! >> helpers; wait' >&- & echo $! >> helpers
setsid env -i sleep 200 & echo $! >> helpers`

// helpersEach is how many processes startHelpers leaves.
const helpersEach = 4

func init() {
	w := games[0]
	w.Name, w.Description = "spawner", "starts processes and leaves them running"
	w.New = func(s game.Setup) (game.Game, error) {
		before := len(helpersIn("."))
		script := exec.Command("sh", "-c", startHelpers)
		script.Stdout, script.Stderr = os.Stdout, os.Stderr
		if err := script.Run(); err != nil {
			return nil, err
		}
		for len(helpersIn(".")) < before+helpersEach {
			continue
		}
		return newCounter(s)
	}
	register(w)
}

func helpersIn(dir string) (pids []int) {
	text, _ := os.ReadFile(dir + "/helpers") // there is none at first
	for _, word := range strings.Fields(string(text)) {
		pid, _ := strconv.Atoi(word)
		pids = append(pids, pid)
	}
	return pids
}

func (s *sandbox) livingHelpers() (living []int) {
	s.t.Helper()
	all := helpersIn(s.dir)
	if len(all) < helpersEach {
		s.t.Fatalf("the game started only %v", all)
	}
	for _, pid := range all {
		if !gone(pid) {
			living = append(living, pid)
		}
	}
	return living
}

func TestWhatTheGameStartedEndsWithIt(t *testing.T) {
	t.Parallel()
	for flags, exit := range map[string]int{"none": 0, "panic": 1, "exit": 1, "stall --timeout 1s": 1} {
		t.Run(flags, func(t *testing.T) {
			s := newSandbox(t)
			s.run("run spawner --ticks 25 --set fault=" + flags + untimed).wantExit(exit)
			if living := s.livingHelpers(); len(living) > 0 {
				t.Errorf("%v live on", living)
			}
		})
	}
}

// stallSpawner is like stall, for a game that has started helpers.
func (s *sandbox) stallSpawner() (p *process, child string) {
	p = s.command("run spawner --set fault=stall --timeout 10m" + untimed)
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.start()
	eventually(s.t, "the game stalls", func() bool { return stalled.MatchString(p.stderr.String()) })
	if living := s.livingHelpers(); len(living) != helpersEach {
		s.t.Fatalf("only %v are running beside the game", living)
	}
	return p, stalled.FindStringSubmatch(p.stderr.String())[1]
}

func TestWhatTheGameStartedEndsWithRbbench(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		for _, group := range []bool{false, true} {
			t.Run(fmt.Sprintf("%v, to the group: %t", signal, group), func(t *testing.T) {
				s := newSandbox(t)
				p, _ := s.stallSpawner()
				p.signal(signal, group).wait()
				eventually(t, "the helpers end", func() bool { return len(s.livingHelpers()) == 0 })
			})
		}
	}
}

func TestCtrlZStopsTheGameToo(t *testing.T) {
	s := newSandbox(t)
	p, child := s.stallSpawner()
	stopped := func() bool {
		stat, _ := os.ReadFile("/proc/" + child + "/stat") // one that has ended is not stopped
		return bytes.Contains(stat, []byte(") T "))
	}
	p.signal(syscall.SIGTSTP, true)
	eventually(t, "the game stops", stopped)
	p.signal(syscall.SIGCONT, true)
	eventually(t, "the game goes on", func() bool { return !stopped() })
	p.signal(syscall.SIGINT, true).wait().wantExit(3)
}
