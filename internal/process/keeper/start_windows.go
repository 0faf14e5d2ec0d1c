package keeper

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/rbbench/rbbench/internal/machine/tracer"
)

// Process is a game process and all that it starts.
type Process struct {
	// Game may be signalled, but not waited for.
	Game *os.Process

	command *exec.Cmd
	job     windows.Handle // closing it, as this process's death does, ends them all
}

// Start starts c. The caller must call Wait.
func Start(c Command) (*Process, error) {
	command := exec.Command(c.Path, c.Args...)
	command.Stdout, command.Stderr = c.Output, c.Output
	// A new group ignores Ctrl-C from its first instruction on, whichever release it is.
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	link, err := tracer.New()
	if err != nil {
		return nil, err
	}
	defer link.Pipes[0].Close()
	defer link.Pipes[1].Close()
	game := make(chan int, 1)
	defer close(game)
	go sample(link, game)
	for _, pipe := range slices.Concat(c.Pipes, link.Pipes[:]) {
		handle := syscall.Handle(pipe.Fd())
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return nil, err
		}
		command.SysProcAttr.AdditionalInheritedHandles = append(command.SysProcAttr.AdditionalInheritedHandles, handle)
	}
	for _, pipe := range c.Pipes {
		command.Args = append(command.Args, strconv.FormatUint(uint64(pipe.Fd()), 10))
	}
	command.Env = append(os.Environ(), tracer.Variable(os.Getpid(), link.Pipes[0].Fd(), link.Pipes[1].Fd()))
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot make a job object for the game: %w", err)
	}
	if err := command.Start(); err != nil {
		_ = windows.CloseHandle(job) // the first error is the one to tell
		return nil, err
	}
	game <- command.Process.Pid
	p := &Process{Game: command.Process, command: command, job: job}
	// The game is set up only on request, so it has started nothing yet. If the
	// process has ended already, Wait says how.
	_ = p.joinJob()
	return p, nil
}

// sample serves the game's requests, from when its id is known until it ends.
func sample(link *tracer.Tracer, game <-chan int) {
	defer link.Close()
	pid := <-game
	for request := range link.Requests {
		runtime.LockOSThread() // for good, so that the thread and its priority end with this
		link.Serve(pid, request)
	}
}

func (p *Process) joinJob() error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(p.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	game, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(p.Game.Pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(game) }()
	return windows.AssignProcessToJobObject(p.job, game)
}

// Kill ends the game. It may be called again, and while Wait waits.
func (p *Process) Kill() {
	_ = p.Game.Kill() // fails only if it has ended
}

// Wait returns once the game has ended, and ends all that it started.
func (p *Process) Wait() Exit {
	_ = p.command.Wait() // its ProcessState tells all
	var used windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	// If this fails, the peak is unknown.
	_ = windows.QueryInformationJobObject(p.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&used)), uint32(unsafe.Sizeof(used)), nil)
	_ = windows.CloseHandle(p.job) // fails only for a bad handle
	code := uint32(p.command.ProcessState.ExitCode())
	return Exit{
		Text: p.command.ProcessState.String(), WindowsCode: code, Signalled: code == uint32(windows.STATUS_CONTROL_C_EXIT),
		PeakMemory: int64(used.PeakProcessMemoryUsed),
	}
}
