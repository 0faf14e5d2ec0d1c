package client

import (
	"strings"
	"testing"
)

func TestGameStacks(t *testing.T) {
	const (
		system  = "goroutine 0 [idle]:\nruntime.futex()"
		session = "goroutine 1 [select]:\nserver.(*server).play()"
		task    = "goroutine 7 [running]:\nmain.collide()\ngithub.com/rbbench/rbbench/internal/engine.(*Engine).compile.func1()"
		own     = "goroutine 9 [running]:\nmain.loadAssets()"
		idle    = "goroutine 4 [sleep]:\nruntime.bgsweep()"
	)
	join := func(blocks ...string) string { return strings.Join(blocks, "\n\n") }
	for name, c := range map[string]struct{ dump, want string }{
		"a task failed":        {join("fatal error: boom", task, idle, session), join(task, session)},
		"own goroutine failed": {join("panic: boom", own, session, idle, task), join(own, task, session)},
		"hang":                 {join("SIGQUIT: quit", system, idle, session, task, "rax 0x0"), join(task, session)},
		"no dump":              {"", ""},
	} {
		if got := gameStacks(c.dump); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
	deep := join("fatal error: stack overflow", own+strings.Repeat("\nmain.recurse()", 1000))
	if n := strings.Count(gameStacks(deep), "\n") + 1; n != maxStackLines {
		t.Errorf("a deep stack has %d lines, want %d", n, maxStackLines)
	}
}

func TestBelowPanic(t *testing.T) {
	const game = "main.step()\n\tmain.go:9"
	for _, stack := range []string{"goroutine 1:\ndebug.Stack()\n\tstack.go:1\npanic({0x1})\n\tpanic.go:2\n" + game + "\n", game} {
		if got := belowPanic(stack); got != game {
			t.Errorf("got %q from %q", got, stack)
		}
	}
}
