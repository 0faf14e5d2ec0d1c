package fighter

import (
	"slices"
	"testing"
	"time"
)

// BenchmarkDefaultRun alternates one worker and two, tick by tick, through the
// default run at depth 7. The times are for two workers.
func BenchmarkDefaultRun(b *testing.B) {
	const frames, depth = 400, 7
	inputs := seeded(1, frames)
	var normal, super, aftermath, speedUp []float64
	for b.Loop() {
		serial, parallel := newDriver(b, 1, 1), newDriver(b, 1, 2)
		timeTick := func(d *driver, t int) float64 {
			start := time.Now()
			d.tick(t, depth, inputs, inputs)
			return time.Since(start).Seconds() * 1000
		}
		superFrame := -frames
		for t := range frames {
			parallel.pool.Wake()
			ms := timeTick(parallel, t)
			parallel.pool.Park()
			serialMs := timeTick(serial, t)
			if slices.Contains(parallel.sounds, sounded{stormSound.Name, t}) {
				superFrame = t
			}
			switch {
			case t <= superFrame+depth:
				super = append(super, ms)
			case len(parallel.liveArrows) > 0:
				aftermath = append(aftermath, ms)
			case t >= depth:
				normal, speedUp = append(normal, ms), append(speedUp, serialMs/ms)
			}
		}
	}
	for unit, values := range map[string][]float64{
		"ms/tick": normal, "ms/super-tick": super, "ms/aftermath-tick": aftermath, "speed-up": speedUp,
	} {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}
