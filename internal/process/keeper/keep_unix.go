//go:build unix

package keeper

import (
	"encoding/binary"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/rbbench/rbbench/internal/machine/tracer"
)

// marker is the keeper's first argument. The number of the game's pipes follows
// it, and then the game's command line.
const marker = "-rbbench-keeper"

// The files that the keeper inherits.
const (
	lifelineFile = 3 + iota
	reportsFile
	outputFile
	firstPipe
)

// The keeper's two reports.
type (
	started struct{ PID, Errno int64 }
	ended   struct{ Status, MaxRSS int64 }
)

// init does the keeper's whole job, so that the program's main never runs in it.
// It is on the first thread, which lasts as long as the process.
func init() {
	if len(os.Args) > 3 && os.Args[1] == marker {
		pipes, _ := strconv.Atoi(os.Args[2])
		keep(os.Args[3:], pipes)
		syscall.Exit(0)
	}
}

func keep(args []string, pipes int) {
	lifeline, reports := inherited(lifelineFile), inherited(reportsFile)
	link, err := tracer.New()
	var game *os.Process
	if err == nil {
		game, err = startGame(args, pipes, link)
	}
	// A report fails only if rbbench is gone, and the game must end all the same.
	if err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		_ = binary.Write(reports, binary.NativeEndian, started{Errno: int64(errno)})
		return
	}
	pid := game.Pid
	standApart(game)
	// Only now, or the game would inherit it. rbbench decides what these mean.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	_ = binary.Write(reports, binary.NativeEndian, started{PID: int64(pid)})
	_, _ = lifeline.Read(make([]byte, 1)) // rbbench has its handle on the game
	go func() {
		_, _ = lifeline.Read(make([]byte, 1)) // returns when it closes
		_ = game.Kill()                       // fails only if it has ended
	}()
	end := reapUntil(pid, link)
	endDescendants(pid)
	_ = binary.Write(reports, binary.NativeEndian, end)
}

func inherited(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "inherited")
}

func startGame(args []string, pipes int, link *tracer.Tracer) (*os.Process, error) {
	output := inherited(outputFile)
	defer output.Close()
	files := []*os.File{os.Stdin, output, output}
	for i := range pipes {
		pipe := inherited(firstPipe + i)
		defer pipe.Close()
		args, files = append(args, strconv.Itoa(len(files))), append(files, pipe)
	}
	defer link.Pipes[0].Close()
	defer link.Pipes[1].Close()
	env := append(os.Environ(), tracer.Variable(os.Getpid(), uintptr(len(files)), uintptr(len(files)+1)))
	files = append(files, link.Pipes[:]...)
	return os.StartProcess(args[0], args, &os.ProcAttr{Files: files, Env: env, Sys: prepare()})
}

// reapUntil waits for the game. Meanwhile it samples the game when that asks, and
// reaps the orphans that end. One thread does both, since a wait for any child
// would take the stops that the tracer waits for.
func reapUntil(game int, link *tracer.Tracer) ended {
	requests := link.Requests
	children := make(chan os.Signal, 1)
	for {
		signal.Notify(children, syscall.SIGCHLD)
		if end, over := reap(game); over {
			return end
		}
		select {
		case <-children:
		case request, open := <-requests:
			if !open {
				requests = nil
			}
			signal.Stop(children) // every sample would send one
			link.Serve(game, request)
		}
	}
}

// reap takes the children that have ended, and reports whether the game is one.
func reap(game int) (_ ended, over bool) {
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, &usage)
		if pid == game || errors.Is(err, syscall.ECHILD) {
			return ended{Status: int64(status), MaxRSS: int64(usage.Maxrss)}, true //nolint:unconvert // it has 32 bits on some systems
		}
		if pid == 0 {
			return ended{}, false
		}
	}
}
