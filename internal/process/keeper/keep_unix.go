//go:build unix

package keeper

import (
	"encoding/binary"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"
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
	game, err := startGame(args, pipes)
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
	end := reapUntil(pid)
	endDescendants(pid)
	_ = binary.Write(reports, binary.NativeEndian, end)
}

func inherited(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "inherited")
}

func startGame(args []string, pipes int) (*os.Process, error) {
	output := inherited(outputFile)
	defer output.Close()
	files := []*os.File{os.Stdin, output, output}
	for i := range pipes {
		pipe := inherited(firstPipe + i)
		defer pipe.Close()
		args, files = append(args, strconv.Itoa(len(files))), append(files, pipe)
	}
	return os.StartProcess(args[0], args, &os.ProcAttr{Files: files, Sys: prepare()})
}

// reapUntil waits for the game, and meanwhile reaps the orphans that end.
func reapUntil(game int) ended {
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, 0, &usage)
		if pid == game || errors.Is(err, syscall.ECHILD) {
			return ended{Status: int64(status), MaxRSS: int64(usage.Maxrss)} //nolint:unconvert // it has 32 bits on some systems
		}
	}
}
