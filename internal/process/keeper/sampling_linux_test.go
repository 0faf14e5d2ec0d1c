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

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/machine/tracer"
)

// games are what the test binary does when the keeper starts it, while it is sampled.
var games = map[string]func(samples *atomic.Int64) error{
	"signals": keepsItsSignals,
	"threads": startsThreads,
	"woken":   worksBetweenSleeps,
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
			session.Next(func(s *tracer.Sample) {
				samples.Add(1)
				sleeper.count(s)
			})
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

// threadTimes adds up one thread's samples.
type threadTimes struct{ id, samples, all, inCalls atomic.Int64 }

var sleeper threadTimes

func (t *threadTimes) count(s *tracer.Sample) {
	if int64(s.Thread) != t.id.Load() {
		return
	}
	if strings.Contains(runtime.FuncForPC(uintptr(s.PC)).Name(), "Syscall6") {
		t.inCalls.Add(int64(s.Time))
	}
	t.all.Add(int64(s.Time))
	t.samples.Add(1)
}

// worksBetweenSleeps shares a core with a busy thread, so it waits for that after each sleep.
func worksBetweenSleeps(*atomic.Int64) error {
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil || !machine.RunQueueKnown() {
		return err
	}
	for core := 0; one.Count() == 0; core++ {
		if allowed.IsSet(core) {
			one.Set(core)
		}
	}
	runtime.GOMAXPROCS(4)
	go func() {
		runtime.LockOSThread()
		_ = unix.SchedSetaffinity(0, &one)
		spinFor(new(atomic.Int64), 1)
	}()
	runtime.LockOSThread()
	_ = unix.SchedSetaffinity(0, &one)
	_ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_BATCH}, 0) // which preempts nothing as it wakes
	for sleeper.id.Store(int64(unix.Gettid())); sleeper.samples.Load() < 20; {
		for x, i := uint64(1), 0; i < 50_000 && x != 0; i++ {
			x = (x ^ x>>29) * 0x9e3779b97f4a7c15
		}
		_ = unix.Nanosleep(&unix.Timespec{Nsec: 100_000}, nil)
	}
	if in, all := sleeper.inCalls.Load(), sleeper.all.Load(); 2*in > all {
		return fmt.Errorf("%d of %d ns were charged to the sleep", in, all)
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
	for game, want := range map[string]string{"signals": "exit status 0", "threads": "exit status 0", "woken": "exit status 0", "exit": "exit status 7"} {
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
