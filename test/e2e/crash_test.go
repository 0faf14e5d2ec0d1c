package e2e

import (
	"runtime"
	"testing"
)

func TestACrashKeepsItsPlaceAndThePartialResult(t *testing.T) {
	t.Parallel()
	hangStack := "misbehave"
	if runtime.GOOS == "windows" {
		hangStack = "" // it has no signal that asks for stacks
	}
	for name, c := range map[string]struct{ flags, kind, task, message, stack string }{
		"panic in step":      {"fault=panic", "panic", "step", "planted panic", "misbehave"},
		"panic in task":      {"fault=panic --set in=task", "panic", "count", "planted panic", "misbehave"},
		"panic in goroutine": {"fault=goroutine", "exit", "step", "planted panic", "misbehave.func1"},
		"exit":               {"fault=exit --set in=task", "exit", "count", "exit status 0", "giving up"},
		"fatal error":        {"fault=fatal --set in=task", "exit", "count", "unlock of unlocked mutex", "misbehave"},
		"stack overflow":     {"fault=overflow", "exit", "step", "stack overflow", "recurse"},
		"endless loop":       {"fault=loop --set in=task --timeout 2s", "hang", "count", "--timeout", hangStack},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			p := s.run("run --workers 2" + untimed + "--set " + c.flags).wantExit(1)
			wantText(t, p.stdout.String(), "FAIL", "tick 20", c.task, c.message)
			wantEmpty(t, s.temp)
			res := s.load(defaultOut)
			if res.Crash == nil || res.Crash.Kind != c.kind || res.Crash.Tick != faultFrame || res.Crash.Task != c.task {
				t.Fatalf("got %+v, want %s in tick %d, task %s", res.Crash, c.kind, faultFrame, c.task)
			}
			wantText(t, res.Crash.Stack, c.stack)
			if len(res.Series) != faultFrame || res.FinalChecksum != "" {
				t.Errorf("%d ticks were kept, with checksum %q", len(res.Series), res.FinalChecksum)
			}
		})
	}
}

func TestADesyncFails(t *testing.T) {
	s := newSandbox(t)
	p := s.run("run --ticks 40 --set fault=desync" + untimed).wantExit(1)
	wantText(t, p.stdout.String(), "FAIL", "desync")
	// The faulty frame is first resimulated in the tick after its own.
	if d := s.load(defaultOut).Desync; d == nil || d.Frame != faultFrame || d.Tick != faultFrame+1 {
		t.Errorf("got %+v, want frame %d in the next tick", d, faultFrame)
	}
}
