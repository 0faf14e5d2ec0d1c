//go:build unix

package keeper

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
)

// Process is a game process and all that it starts.
type Process struct {
	// Game may be signalled, but not waited for: it is the keeper's child.
	Game *os.Process

	keeper   *exec.Cmd
	lifeline *os.File // closing it, as this process's death does, ends the game
	reports  *os.File
}

// Start starts c. The caller must call Wait.
func Start(c Command) (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	keeperIn, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer keeperIn.Close()
	reports, keeperOut, err := os.Pipe()
	if err != nil {
		lifeline.Close()
		return nil, err
	}
	keeper := exec.Command(self, append([]string{marker, strconv.Itoa(len(c.Pipes)), c.Path}, c.Args...)...)
	keeper.ExtraFiles = append([]*os.File{keeperIn, keeperOut, c.Output}, c.Pipes...)
	p := &Process{keeper: keeper, lifeline: lifeline, reports: reports}
	err = keeper.Start()
	keeperOut.Close()
	if err == nil {
		err = p.findGame(c.Path)
	}
	if err != nil {
		p.release()
		return nil, err
	}
	return p, nil
}

func (p *Process) findGame(path string) (err error) {
	var s started
	if binary.Read(p.reports, binary.NativeEndian, &s) != nil {
		return fmt.Errorf("a copy of %s ended before it could start the game: %w", p.keeper.Path, cmp.Or(p.keeper.Wait(), os.ErrProcessDone))
	}
	if s.Errno != 0 {
		return &os.PathError{Op: "cannot start", Path: path, Err: syscall.Errno(s.Errno)}
	}
	if p.Game, err = os.FindProcess(int(s.PID)); err != nil {
		return err
	}
	// Until it hears this, the keeper keeps the id from going to another process.
	_, _ = p.lifeline.Write([]byte{0}) // if it has died, Wait says how
	return nil
}

// Kill ends the game. It may be called again, and while Wait waits.
func (p *Process) Kill() { p.lifeline.Close() }

// Wait returns once the game has ended, and all that it started.
func (p *Process) Wait() Exit {
	var e ended
	err := binary.Read(p.reports, binary.NativeEndian, &e)
	p.release()
	status := syscall.WaitStatus(e.Status)
	if err != nil { // someone killed the keeper
		status, _ = p.keeper.ProcessState.Sys().(syscall.WaitStatus)
	}
	exit := Exit{Text: "exit status " + strconv.Itoa(status.ExitStatus()), PeakMemory: e.MaxRSS}
	if runtime.GOOS != "darwin" {
		exit.PeakMemory <<= 10 // the others count KiB
	}
	if status.Signaled() {
		exit.Text, exit.Signalled, exit.Killed = "signal: "+status.Signal().String(), true, status.Signal() == syscall.SIGKILL
	}
	return exit
}

func (p *Process) release() {
	p.lifeline.Close()
	_ = p.keeper.Wait() // it has reported all that matters
	p.reports.Close()
}
