package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// bisection is the part of bisect's JSON that scripts rely on.
type bisection struct {
	Outcome, Commit string
	Comparison      *result.Comparison
	Steps           []struct{ Result string }
	Skipped         []struct{ Commit string }
}

func TestBisectFindsACommitInAMergedBranch(t *testing.T) {
	s := newSandbox(t)
	commit := func(subject, model string) string {
		s.write("game.toml", model)
		s.git("add", "game.toml")
		s.git("commit", "-m", subject)
		return strings.TrimSpace(s.git("rev-parse", "HEAD"))
	}
	costing := func(ai string) string {
		return fmt.Sprintf(`task = [{name = "physics", cost = "100us"}, {name = "ai", cost = %q}]`, ai)
	}
	s.git("init", "--initial-branch=main")
	good := commit("Add the model", costing("50us"))
	s.git("checkout", "-b", "feature")
	broken := commit("Break it", "task = [")
	parent := commit("Mend it", costing("50us"))
	guilty := commit("Think \x1b[31mharder", costing("2ms"))
	s.git("checkout", "main")
	s.git("merge", "--no-ff", "-m", "Merge the feature", "feature")
	s.write("game.toml", costing("60us")) // work in progress
	checkout := func() string {
		return s.git("status", "--short", "--untracked-files=no") + s.git("worktree", "list") + s.git("reflog") + string(s.read("game.toml"))
	}
	before := checkout()

	p := s.run("bisect game.toml --ticks 12 --rollback 1 --workers 1 --pause off --json -o out --good", good).wantExit(1)
	b := decode[bisection](p)
	if b.Outcome != "found" || b.Commit != guilty || b.Comparison.Base != parent || b.Comparison.Verdict != result.Fail || len(b.Skipped) != 1 || b.Skipped[0].Commit != broken {
		t.Fatalf("got %+v\n%s", b, &p.stderr)
	}
	if res := s.load("out", b.Steps[0].Result); res.Build.Commit != guilty || res.Comparison.BaseBuild.Commit != parent || res.Settings.Source != "game.toml" {
		t.Errorf("the stored gate is of %+v against %+v", res.Build, res.Comparison.BaseBuild)
	}
	if after := checkout(); after != before || strings.Contains(p.stderr.String(), "\x1b") {
		t.Errorf("the checkout was\n%s\nand is\n%s\nafter %q", before, after, &p.stderr)
	}
	wantEmpty(t, s.temp)

	wantText(t, s.run("bisect game.toml -o out --bad main --good", guilty).wantExit(0).stdout.String(), "no worse")
	wantText(t, s.run("bisect game.toml --good main --bad feature").wantExit(2).stderr.String(), "not an ancestor", "swap them")
}
