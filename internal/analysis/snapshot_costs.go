package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/survey"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// SnapshotCosts is what a timed run spent on its snapshots.
type SnapshotCosts struct {
	// Step is a typical save and restore, and Parts each part's time in them.
	Step  survey.Cost
	Parts []survey.Cost
	// Saves and Restores are how many of each the mean tick has.
	Saves, Restores float64
	// Undone is how many later saves the mean restore goes back past.
	Undone int
	// Workers is how many parts are saved at once.
	Workers int
}

// NewSnapshotCosts takes the median step, which a busy machine hardly moves, and the mean
// number of them, as the median tick of a networked match restores nothing.
func NewSnapshotCosts(res *result.Result, plans *plan.List) SnapshotCosts {
	var c SnapshotCosts
	saves, restores := make([]int64, res.Ticks), make([]int64, res.Ticks)
	var held []int // the snapshots saved, oldest first
	var undone int
	for cursor := plans.Cursor(); cursor.Tick < min(res.Ticks, plans.Ticks); {
		tick := cursor.Tick
		p := cursor.Next()
		if p.Restore != plan.NoRestore {
			kept, _ := slices.BinarySearch(held, p.Restore+1)
			restores[tick], undone, held = 1, undone+len(held)-kept, held[:kept]
		}
		for _, pass := range p.Passes {
			if pass.Save {
				saves[tick], held = saves[tick]+1, append(held, pass.Frame+1)
			}
		}
		held = held[max(0, len(held)-plans.Window):]
		c.Saves, c.Restores = c.Saves+float64(saves[tick]), c.Restores+float64(restores[tick])
	}
	c.Undone = int(math.Round(float64(undone) / max(1, c.Restores)))
	c.Saves, c.Restores = c.Saves/float64(max(1, res.Ticks)), c.Restores/float64(max(1, res.Ticks))

	typical := func(steps []int64, time func(tick int) int64) int64 {
		var each []int64
		for tick, n := range steps {
			if n > 0 {
				each = append(each, time(tick)/n)
			}
		}
		return result.Summarize(each).P50
	}
	columns := map[string][]int64{}
	for _, column := range res.Columns {
		columns[column.Name] = column.Values
	}
	c.Step.Save = typical(saves, func(tick int) int64 { return res.Series[tick].Save })
	c.Step.Restore = typical(restores, func(tick int) int64 { return res.Series[tick].Restore })
	for _, part := range res.Parts {
		save, restore := columns["part."+part.Name+".save"], columns["part."+part.Name+".restore"]
		c.Parts = append(c.Parts, survey.Cost{
			Save: typical(saves, func(tick int) int64 { return save[tick] }), Restore: typical(restores, func(tick int) int64 { return restore[tick] }),
		})
	}
	c.Workers = max(1, min(res.Settings.Workers, res.Machine.Cores, len(res.Parts)))
	if res.Build.CommandHash != "" {
		c.ofProgram(res)
	}
	return c
}

// ofProgram allows for a program's own threads, and for its not timing its parts.
func (c *SnapshotCosts) ofProgram(res *result.Result) {
	var work int64
	for _, part := range c.Parts {
		work += part.Save
	}
	// Parts that overlap at all show a second thread.
	const overlapping = 1.1
	c.Workers = max(1, int(math.Ceil(float64(work)/float64(max(1, c.Step.Save))/overlapping)))
	for i := 0; work == 0 && i < len(c.Parts); i++ {
		share := float64(res.Parts[i].Bytes.P50) / float64(max(1, res.SnapshotBytes.P50))
		c.Parts[i] = survey.Cost{Save: int64(share * float64(c.Step.Save)), Restore: int64(share * float64(c.Step.Restore))}
	}
}

// Tick is what the mean tick spends on saving, and on restoring.
func (c SnapshotCosts) Tick() (save, restore int64) {
	tick := c.inTick(float64(c.Step.Save), float64(c.Step.Restore))
	return tick.Save, tick.Restore
}

// inTick turns the time of one save and one restore into a tick's.
func (c SnapshotCosts) inTick(save, restore float64) result.Saving {
	return result.Saving{Save: int64(math.Round(save * c.Saves)), Restore: int64(math.Round(restore * c.Restores))}
}

// offTick is what a tick gains if each part's save and restore take so much less.
func (c SnapshotCosts) offTick(gains []gain) result.Saving {
	of := func(step int64, time func(part int) (was int64, gained float64)) float64 {
		before, after := make([]float64, len(gains)), make([]float64, len(gains))
		for part := range gains {
			was, gained := time(part)
			before[part], after[part] = float64(was), float64(was)-gained
		}
		was := sideBySide(before, c.Workers)
		return (was - sideBySide(after, c.Workers)) * min(1, float64(step)/max(1, was))
	}
	return c.inTick(
		of(c.Step.Save, func(part int) (int64, float64) { return c.Parts[part].Save, gains[part].save }),
		of(c.Step.Restore, func(part int) (int64, float64) { return c.Parts[part].Restore, gains[part].restore }))
}

// sideBySide is how long some parts take, as the scheduler runs them: longest first.
func sideBySide(times []float64, workers int) float64 {
	slices.SortFunc(times, func(a, b float64) int { return cmp.Compare(b, a) })
	busy := make([]float64, workers)
	for _, time := range times {
		busy[slices.Index(busy, slices.Min(busy))] += time
	}
	return slices.Max(busy)
}
