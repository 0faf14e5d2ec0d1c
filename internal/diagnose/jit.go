package diagnose

import (
	"fmt"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// The label of a program's samples that says what its runtime was doing, and its values.
const runtimeLabel, compiling, runningCold, collecting = "runtime", "compiling", "cold", "collecting"

// inJIT accepts the samples of compiling, and of code that is yet to be optimized.
func inJIT(s superpause.Sample) bool {
	return s.Label(runtimeLabel) == compiling || s.Label(runtimeLabel) == runningCold
}

func jitShares(compiling, cold float64) string {
	share := 100 * compiling / max(1, compiling+cold)
	return fmt.Sprintf("about %.0f%% of the JIT's cost is compiling, and %.0f%% is running code that it has yet to optimize", share, 100-share)
}

// concludeJIT reports whether the JIT accounts for an excess that only fresh processes show.
func (c *profiledCase) concludeJIT(f finding, cpu superpause.Capture) bool {
	heavy, _ := c.views(cpu)
	among := func(keep func(superpause.Sample) bool) superpause.Culprit {
		return blame(only(*heavy, func(s superpause.Sample) bool { return heavy.Keep(s) && keep(s) }), nil)
	}
	jit := among(inJIT)
	if jit.Totals.Excess <= max(freshShare*float64(c.Excess), majority*f.Totals.Excess) {
		return false
	}
	compiled := among(func(s superpause.Sample) bool { return s.Label(runtimeLabel) == compiling }).Totals.Excess
	c.name(jit, c.Excess)
	c.Cause, c.Evidence = result.CauseFirstTime, c.Evidence+", where it is the JIT: "+jitShares(compiled, jit.Totals.Excess-compiled)
	return true
}

// overWhenWarm reports whether a spike that is much smaller once it is compiled still takes
// its tick over budget. The JIT is then not what needs mending.
func (p *profiler) overWhenWarm(c *profiledCase) bool {
	limit := p.Figures.Settings.Budget
	return p.JIT && c.Rest <= limit && c.slow.better() > limit && c.loopExcess() > majority*float64(c.slow.better()-c.Rest)
}
