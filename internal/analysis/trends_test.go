package analysis

import (
	"testing"

	"github.com/rbbench/rbbench/result"
)

// growingRun has a task and a part of one name. Each column grows by its slope
// in every tick, and the tick and the snapshot both grow.
func growingRun(slopes map[string]int64) (*result.Result, []int64) {
	const ticks = 120
	line := func(slope int64) (values []int64) {
		for tick := range int64(ticks) {
			values = append(values, 1000+slope*tick)
		}
		return values
	}
	res := &result.Result{
		Ticks: ticks, Settings: result.Settings{Rate: 60, Workers: 4},
		Tasks: []result.Task{{Name: "world", Chunks: 1}, {Name: "wide", Chunks: 16}},
		Parts: []result.Part{{Name: "world"}, {Name: "a.log"}},
	}
	for name, slope := range slopes {
		res.Columns = append(res.Columns, result.Column{Name: name, Values: line(slope)})
	}
	for _, size := range line(100) {
		res.Series = append(res.Series, result.Tick{SnapshotBytes: size})
	}
	return res, line(10_000)
}

func TestTrendTellsAPartFromATask(t *testing.T) {
	for _, c := range []struct {
		slopes map[string]int64
		name   string
		grew   result.Growth
	}{
		{map[string]int64{"task.world": 9, "part.world.save": 5}, "world", result.GrowthTask},
		{map[string]int64{"task.world": 5, "part.world.save": 9}, "world", result.GrowthSave},
		{map[string]int64{"task.world": 9, "part.world.save": 4, "part.world.restore": 6}, "world", result.GrowthRestore},
		{map[string]int64{"task.wide": 20, "part.world.save": 6}, "world", result.GrowthSave},
		{map[string]int64{"task.wide": 28, "part.world.save": 6}, "wide", result.GrowthTask},
		{map[string]int64{"zone.world": 9}, "", ""},
	} {
		c.slopes["part.a.log.bytes"] = 100
		got := Trends(growingRun(c.slopes))
		if len(got) != 2 || got[0].Task != c.name || got[0].Grew != c.grew || got[1].Task != "a.log" || got[1].Grew != result.GrowthSize {
			t.Errorf("%v: got %+v, want %q of %q, and the size of a.log", c.slopes, got, c.grew, c.name)
		}
	}
}

func TestTrendNeedsASecondOfPlay(t *testing.T) {
	res, floor := growingRun(nil)
	for rate, want := range map[float64]int{120: 2, 240: 0} {
		res.Settings.Rate = rate
		if got := Trends(res, floor); len(got) != want {
			t.Errorf("120 ticks at %g Hz have the trends %+v, want %d", rate, got, want)
		}
	}
}
