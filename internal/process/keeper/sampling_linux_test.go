package keeper

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/internal/machine/tracer"
)

// games are what the test binary does when the keeper starts it, while it is sampled.
var games = map[string]func(samples *atomic.Int64) error{
	"signals": keepsItsSignals,
	"threads": startsThreads,
	"exit": func(samples *atomic.Int64) error {
		spinFor(samples, 20)
		os.Exit(7)
		return nil
	},
	"endless": func(samples *atomic.Int64) error {
		for {
			spinFor(samples, 20)
			fmt.Print(".")
		}
	},
}

const notAllowed = 125

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || games[os.Args[1]] == nil {
		os.Exit(m.Run())
	}
	session, err := tracer.Start(tracer.Request{Period: 50 * time.Microsecond, Batch: time.Millisecond, StackBytes: 64})
	if errors.Is(err, os.ErrPermission) {
		os.Exit(notAllowed)
	} else if err != nil {
		panic(err)
	}
	var samples atomic.Int64
	go func() {
		for {
			session.Next(func(*tracer.Sample) { samples.Add(1) })
		}
	}()
	if err := games[os.Args[1]](&samples); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func spinFor(samples *atomic.Int64, more int64) {
	for end := samples.Load() + more; samples.Load() < end; {
		continue
	}
}

// keepsItsSignals sends itself one signal after another, and some meet the tracer.
func keepsItsSignals(samples *atomic.Int64) error {
	runtime.LockOSThread()
	got := make(chan os.Signal, 1)
	signal.Notify(got, syscall.SIGUSR1)
	for sent := 0; samples.Load() < 1000; sent++ {
		if err := unix.Tgkill(os.Getpid(), unix.Gettid(), unix.SIGUSR1); err != nil {
			return err
		}
		select {
		case <-got:
		case <-time.After(30 * time.Second):
			return fmt.Errorf("signal %d was lost", sent)
		}
	}
	return nil
}

// startsThreads has threads end all the time, some while they are traced.
func startsThreads(samples *atomic.Int64) error {
	for samples.Load() < 500 {
		done := make(chan struct{})
		go func() {
			runtime.LockOSThread() // so the thread ends with the goroutine
			close(done)
		}()
		<-done
	}
	return nil
}

func startSampled(t *testing.T, game string) (*Process, *os.File) {
	t.Helper()
	printed, output, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	t.Cleanup(func() { printed.Close() })
	p, err := Start(Command{Path: os.Args[0], Args: []string{game}, Output: output})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	return p, printed
}

func wantEnd(t *testing.T, p *Process, printed io.Reader, want string) {
	t.Helper()
	text, _ := io.ReadAll(printed)
	switch got := p.Wait().Text; {
	case strings.HasSuffix(got, fmt.Sprint(notAllowed)):
		t.Skip("ptrace is not allowed here")
	case got != want:
		t.Errorf("the game ended with %s, want %s: %s", got, want, text)
	}
}

func TestASampledGameRunsAndEndsAsUsual(t *testing.T) {
	for game, want := range map[string]string{"signals": "exit status 0", "threads": "exit status 0", "exit": "exit status 7"} {
		t.Run(game, func(t *testing.T) {
			p, printed := startSampled(t, game)
			wantEnd(t, p, printed, want)
		})
	}
}

func TestASampledGameCanBeStoppedContinuedAndKilled(t *testing.T) {
	p, printed := startSampled(t, "endless")
	// A dot says that samples are coming.
	for range 20 {
		if _, err := printed.Read(make([]byte, 4096)); err != nil {
			break
		}
		_ = p.Game.Signal(syscall.SIGSTOP)
		for !stopped(p.Game.Pid) {
			time.Sleep(time.Millisecond)
		}
		_ = p.Game.Signal(syscall.SIGCONT)
	}
	p.Kill()
	wantEnd(t, p, printed, "signal: killed")
}

func stopped(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err != nil || tracer.ThreadState(stat) == 'T'
}
