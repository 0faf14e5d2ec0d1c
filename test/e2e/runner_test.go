package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/result"
)

// asProgram is the variable that turns the test binary into the program.
const asProgram = "RBBENCH_E2E_PROGRAM"

// patience is how long a command may take on the busiest of machines.
const patience = 3 * time.Minute

// defaultOut is where a result goes without -o.
const defaultOut = "rbbench-out"

func TestMain(m *testing.M) {
	serveIfAsked()
	if os.Getenv(asProgram) != "" {
		rbbench.Main(games...)
	}
	os.Exit(m.Run())
}

// sandbox is a folder in which a test runs commands.
type sandbox struct {
	t       *testing.T
	dir     string
	temp    string // the commands' folder for temporary files
	program string
}

// newSandbox also marks the test as parallel.
func newSandbox(t *testing.T) *sandbox {
	t.Helper()
	t.Parallel()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return &sandbox{t, t.TempDir(), t.TempDir(), program}
}

func (s *sandbox) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

func (s *sandbox) write(name, text string) {
	s.t.Helper()
	if err := os.WriteFile(s.path(name), []byte(text), 0o666); err != nil {
		s.t.Fatal(err)
	}
}

func (s *sandbox) read(names ...string) []byte {
	s.t.Helper()
	data, err := os.ReadFile(s.path(names...))
	if err != nil {
		s.t.Fatal(err)
	}
	return data
}

func (s *sandbox) load(names ...string) *result.Result {
	s.t.Helper()
	res, err := result.Load(s.path(names...))
	if err != nil {
		s.t.Fatal(err)
	}
	return res
}

// run carries out a command line: the words of line, then more as they are.
func (s *sandbox) run(line string, more ...string) *process {
	s.t.Helper()
	return s.command(line, more...).start().wait()
}

// command is like run, but leaves the start to the caller.
func (s *sandbox) command(line string, more ...string) *process {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	s.t.Cleanup(cancel)
	p := &process{t: s.t, cmd: exec.CommandContext(ctx, s.program, append(strings.Fields(line), more...)...)}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = s.dir, &p.stdout, &p.stderr, 10*time.Second
	p.cmd.Env = append(os.Environ(), asProgram+"=1", "TMPDIR="+s.temp, "GITHUB_STEP_SUMMARY=", "GITHUB_ACTIONS=")
	return p
}

// process is one command and what it has printed.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr transcript
}

func (p *process) start() *process {
	p.t.Helper()
	if err := p.cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	return p
}

func (p *process) wait() *process {
	_ = p.cmd.Wait() // exit tells what matters
	return p
}

func (p *process) exit() int { return p.cmd.ProcessState.ExitCode() }

func (p *process) wantExit(code int) *process {
	p.t.Helper()
	if p.exit() != code {
		p.t.Fatalf("%q: %v, want exit %d\n%s\n%s", p.cmd.Args[1:], p.cmd.ProcessState, code, &p.stderr, &p.stdout)
	}
	return p
}

// decode reads standard output, which must be one JSON value and nothing else.
func decode[T any](p *process) (value T) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.stdout.String()), &value); err != nil {
		p.t.Fatalf("%q: %v in\n%s", p.cmd.Args[1:], err, &p.stdout)
	}
	return value
}

// transcript may be read while a command writes to it.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *transcript) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *transcript) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func wantText(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%.4000s", want, text)
		}
	}
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("%s holds %v (%v), want nothing", dir, entries, err)
	}
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// inRepository returns the absolute path of one of the project's files.
func inRepository(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}
