//go:build platforms

package platforms

import (
	"io"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// awaitFile returns once a command has made a file in the sandbox.
func (s *sandbox) awaitFile(name string) {
	s.t.Helper()
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(s.path(name)); err == nil {
			return
		}
	}
	s.t.Fatalf("%s was never made", name)
}

// Wine makes a console of the terminal, and Ctrl-C there reaches each of its processes.
func TestCtrlCOnWindowsKeepsWhatWasMeasured(t *testing.T) {
	s := newSandbox(t, windows)
	keyboard, terminal, err := pty.Open()
	must(t, err)
	defer keyboard.Close()
	defer terminal.Close()
	go func() { _, _ = io.Copy(io.Discard, keyboard) }() // what the console draws

	run := s.prepareRun(s.goGame(), "run --ticks 20000 --paced --set fault=announce --json")
	run.cmd.Stdin, run.cmd.SysProcAttr = terminal, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t, run.cmd.Start())
	s.awaitFile("playing")

	// With rbbench held back, the game is the first to hear of it, and must play on.
	must(t, run.cmd.Process.Signal(syscall.SIGSTOP))
	const ctrlC, delivery = "\x03", time.Second
	_, err = keyboard.WriteString(ctrlC)
	must(t, err)
	time.Sleep(delivery)
	must(t, os.Remove(s.path("playing")))
	s.awaitFile("playing")
	must(t, run.cmd.Process.Signal(syscall.SIGCONT))

	res := run.wait().wantExit(exitInconclusive).result()
	if !res.Interrupted || res.Crash != nil || res.Ticks < faultFrame {
		t.Errorf("after %d ticks: %s", res.Ticks, res.Reason)
	}
}
