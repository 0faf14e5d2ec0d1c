package bench

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/client"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

// What the whole folder of a fighter run grows by, from the default 600 ticks to 2,600.
// Target: 2 MB for each 1,000 ticks.
func BenchmarkResultSize(b *testing.B) {
	const short, long = 600, 2600
	for b.Loop() {
		before, after := fileSizes(b, short), fileSizes(b, long)
		growth := func(pattern string) (sum float64) {
			for sign, sizes := range map[float64]map[string]int64{-1: before, 1: after} {
				for name, size := range sizes {
					if must(filepath.Match(pattern, filepath.Base(name))) {
						sum += sign * float64(size) / 1e6 / (long - short) * 1000
					}
				}
			}
			return sum
		}
		b.ReportMetric(growth("*"), "MB/1000-ticks")
		b.ReportMetric(growth("timings.bin"), "timings-MB")
		b.ReportMetric(growth("ticks.csv"), "ticks-MB")
		b.ReportMetric(growth("ticks-replay-*.csv"), "replays-MB")
	}
}

func fileSizes(b *testing.B, ticks int) map[string]int64 {
	command := program(b, "run", "fighter", "--ticks", strconv.Itoa(ticks))
	must(command.Output())
	sizes := map[string]int64{}
	must(0, filepath.WalkDir(command.Args[len(command.Args)-1], func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			sizes[path] = must(e.Info()).Size()
		}
		return err
	}))
	return sizes
}

// All that rbbench itself does with a fighter run, from the game's log to the folder in
// place, as a share of the measured ticks. A long run's log repeats the default run's ticks.
// Targets: 4% for the default run, and 1.3% for 18,000 ticks.
func BenchmarkAfterMeasuring(b *testing.B) {
	command := program(b, "run", "fighter")
	must(command.Output())
	sample := command.Args[len(command.Args)-1]
	played := must(result.Load(sample))
	log, layout := fighterLog(b, played.Ticks)
	for _, ticks := range []int{played.Ticks, 18_000} {
		b.Run(strconv.Itoa(ticks), func(b *testing.B) {
			var times, shares []float64
			for b.Loop() {
				stage := must(store.Prepare(b.TempDir(), store.Run))
				must(0, os.CopyFS(filepath.Join(stage.Dir(), store.ProfilesDir), os.DirFS(filepath.Join(sample, store.ProfilesDir))))
				repeatLog(log, filepath.Join(stage.Dir(), store.TimingsFile), layout, played.Ticks, ticks)
				must(0, os.WriteFile(filepath.Join(stage.Dir(), store.PlansFile), forced(ticks).Packed(), 0o600))
				began := time.Now()
				res := afterMeasuring(stage, layout, *played)
				took := time.Since(began)
				times, shares = append(times, took.Seconds()), append(shares, float64(took)/float64(res.Tick.Mean*int64(ticks)))
			}
			b.ReportMetric(median(times), "s")
			b.ReportMetric(100*median(shares), "%-of-ticks")
		})
	}
}

// afterMeasuring makes a result of the log in stage, with the findings and replays of res.
func afterMeasuring(stage *store.Stage, l *timing.Layout, res result.Result) *result.Result {
	defer stage.Discard()
	log := filepath.Join(stage.Dir(), store.TimingsFile)
	digest := must(analysis.Digest(log, l))
	res.Tasks, res.Parts, res.Zones, res.Scaling = nil, nil, nil, nil
	res.Rollbacks, res.ResimulatedFrames, res.TicksOverBudget = 0, 0, 0
	digest.Summarize(&res)
	res.Trends = analysis.Trends(&res, digest.Steps.Floor())
	cases := analysis.NewFinder(&res, &digest.Steps).Incidents()
	must(0, analysis.NameTasks(cases, l, []string{log}))
	must(0, analysis.Advise(log, l, &res))
	res.Details = must(analysis.Details(log, l, &res))
	must(0, analysis.Compact(log, l, res.Details))
	must(0, res.Write(stage.Dir()))
	must(0, report.Write(stage.Dir(), &res))
	must(stage.Publish(true))
	return &res
}

func fighterLog(b *testing.B, ticks int) (path string, l *timing.Layout) {
	o := process.Options{
		Starter: client.Start, Game: protocol.Game{Source: "fighter", Workers: 2, Seed: 1}, Plans: forced(ticks),
		Log: filepath.Join(b.TempDir(), store.TimingsFile), Timeout: settings.DefaultTimeout,
	}
	must(0, o.With(b.Context(), func(p *process.Session) error {
		l = p.Layout
		_, err := p.Play(b.Context(), protocol.Play{To: ticks})
		return err
	}))
	return o.Log, l
}

// repeatLog writes a log of so many ticks, from one of period ticks.
func repeatLog(from, to string, l *timing.Layout, period, ticks int) {
	file := must(os.Create(to))
	defer file.Close()
	record := []byte(timing.Magic)
	for first := 0; first < ticks; first += period {
		must(0, timing.Read(from, l, func(tick int) bool { return first+tick < ticks }, func(_ int, t *timing.Tick) {
			for i := range t.Steps {
				t.Steps[i].Frame += first
			}
			if first > 0 {
				t.NewZones = nil
			}
			record = t.Append(record)
		}))
		must(file.Write(record))
		record = record[:0]
	}
}
