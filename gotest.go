package rbbench

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/cli"
	"github.com/rbbench/rbbench/internal/process/server"
	"github.com/rbbench/rbbench/result"
)

// underTest is what TestMain was given. Its lock makes gates take turns, so
// that they do not disturb each other's timings.
var underTest struct {
	sync.Mutex
	hooked    bool
	workloads []game.Workload
}

// TestMain runs a package's tests, and lets them call [Gate] on the workloads:
//
//	func TestMain(m *testing.M) { rbbench.TestMain(m, workload) }
//
// The game is measured in copies of the test binary, in which TestMain serves
// the game and never returns.
func TestMain(m *testing.M, workloads ...game.Workload) {
	server.ServeIfChild(workloads)
	underTest.hooked, underTest.workloads = true, workloads
	m.Run() // the test binary exits with its code
}

// Gate runs the gate command with args. It ends the test as failed if the game
// fails or args are wrong. If the game passes, it returns the result: the first,
// if there are scenarios.
//
// An inconclusive verdict skips the test, with a warning on standard error. But
// "go test ./..." shows nothing of a package that did not fail, so in CI add
// "--inconclusive=fail" to args, or inconclusive = "fail" to rbbench.toml.
//
// The result is stored in the test's ArtifactDir, unless args have -o.
func Gate(t testing.TB, args ...string) *result.Result {
	t.Helper()
	underTest.Lock()
	defer underTest.Unlock()
	if !underTest.hooked {
		t.Fatal("rbbench.Gate cannot start the game: add func TestMain(m *testing.M) { rbbench.TestMain(m, workload) } to this package's tests")
	}
	var res *result.Result
	var summary, log strings.Builder
	app := cli.App{
		Program: "rbbench", Workloads: underTest.workloads, Stdout: &summary, Stderr: &log,
		Out: t.ArtifactDir(), Judged: func(r *result.Result) { res = r },
	}
	app.Run(t.Context(), append([]string{"gate"}, args...))
	switch {
	case res == nil || res.Verdict == result.Fail:
		t.Fatalf("rbbench gate failed:\n%s%s", &log, &summary)
	case res.Verdict != result.Pass:
		// A test's own log is shown only under -v. The summary has GitHub's annotations.
		fmt.Fprintf(os.Stderr, "WARNING: %s is skipped, as rbbench gate was inconclusive; --inconclusive=fail makes that a failure\n%s", t.Name(), &summary)
		t.Skipf("rbbench gate was inconclusive: %s\n%s", res.Reason, &log)
	}
	t.Logf("rbbench gate passed:\n%s", &summary)
	return res
}
