package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/result"
)

func TestNoCommandPassesWhatItDidNotMeasure(t *testing.T) {
	t.Parallel()
	for line, c := range map[string]struct {
		exit int
		text string
	}{
		"gate --ticks 5 --rollback 0 --budget-restore 1ns":       {3, "restore.max was not measured: no tick rolled back"},
		"gate --ticks 5 --net lockstep --budget-save 1ns":        {3, "save.max was not measured: no tick saved"},
		"gate --ticks 5 --rollback 60 --budget 1m":               {3, "never reaches rollback 60; use --ticks 61"},
		"gate --ticks 5 --rollback 60 --budget-snapshot 1":       {1, "snapshot_bytes.max is 8 B, over"},
		"gate --ticks 5 --rollback 4 --budget-restore 1m":        {0, "PASS"},
		"gate --inputs short.csv":                                {3, "a recording that long, or --rollback 2"},
		"run --ticks 5 --rollback 60":                            {0, "INCONCLUSIVE"},
		"verify --ticks 1":                                       {3, "never reaches rollback 7"},
		"sweep --ticks 5 --rollback 50,60 --net lan --budget 1m": {0, "60 is only the window"},
	} {
		t.Run(line, func(t *testing.T) {
			s := newSandbox(t)
			s.write("short.csv", "frame,p1,p2\n0,0x00,0x00\n1,0x01,0x00\n2,0x00,0x01\n")
			command, flags, _ := strings.Cut(line, " ")
			wantText(t, s.run(command+untimed+flags).wantExit(c.exit).stdout.String(), c.text)
		})
	}
}

func TestAGateCanFailOnAnInconclusiveVerdict(t *testing.T) {
	s := newSandbox(t)
	s.write("rbbench.toml", `ticks = 8
inconclusive = "fail"
budget.restore = "1m"
[[scenario]]
name = "inherits"
rollback = 0
[[scenario]]
name = "lifts"
rollback = 0
budget.restore = "off"
`)
	s.run("gate" + untimed).wantExit(1)
	wantText(t, s.load(defaultOut, "inherits").Reason, "inconclusive, which", "restore.max was not measured")
	wantText(t, string(s.read(defaultOut, "junit.xml")), `failures="1"`)
	if res := s.load(defaultOut, "lifts"); res.Verdict != result.Pass {
		t.Errorf("got %s: %s", res.Verdict, res.Reason)
	}
	s.run("gate --result " + defaultOut + " --budget off").wantExit(1)
	s.run("gate --result " + defaultOut + " --budget off --inconclusive warn").wantExit(3)
	wantText(t, s.run("run --scenario inherits"+untimed).wantExit(0).stdout.String(), "INCONCLUSIVE")

	summary, err := result.LoadSummary(s.path(defaultOut, "inherits"))
	if err != nil {
		t.Fatal(err)
	}
	if j, err := budget.Judge(summary, []budget.Budget{{Quantity: budget.Tick, Limit: 1}}); err == nil {
		t.Errorf("a summary was judged: %+v", j)
	}
}

func TestInitWritesOnlyBudgetsThatItsGateCanJudge(t *testing.T) {
	s := newSandbox(t)
	wantText(t, s.run("init --ticks 5").wantExit(3).stderr.String(), "was not written", "--ticks 8")
	if _, err := os.Stat(s.path("rbbench.toml")); err == nil {
		t.Error("the file was written")
	}
	s.buildFaulty("game.so")
	s.run("init ./game.so --ticks 5 --net lockstep --workers 1").wantExit(0)
	if res := decode[result.Result](s.run("gate --json" + untimed).wantExit(0)); len(res.Checks) > 0 {
		t.Errorf("got budgets on %+v", res.Checks)
	}
	wantText(t, s.run("gate --budget-allocs 0"+untimed).wantExit(3).stdout.String(), "only Go's allocations")
}
