package page

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// These keep the page under 10 MB, however long the run.
const (
	pageTicks       = 100_000
	pageStretches   = 5000
	pageDetailBytes = 2_500_000
)

// pageData is what the scripts draw from. web/data.js reads it.
type pageData struct {
	Budget int64 `json:"budget"`
	Ticks  int   `json:"ticks"`
	Origin int   `json:"origin,omitempty"` // the frame of tick 0
	// Workers is how many lanes are shown even when idle, and Worker what one is called.
	Workers int    `json:"workers"`
	Worker  string `json:"worker"`
	// Limits are the budgets that each chart draws.
	Limits pageLimits `json:"limits"`
	// First is the tick whose lanes are shown at the start.
	First   int          `json:"first"`
	Tasks   []pageTask   `json:"tasks"`
	Parts   []string     `json:"parts"`
	Zones   []string     `json:"zones"`
	Marks   []pageMark   `json:"marks"`
	Series  pageSeries   `json:"series"`
	Details []pageDetail `json:"details"`
	Network *pageNetwork `json:"network,omitempty"`
	// Player has a clip's own time for each tick, or 0.
	Player packed `json:"player,omitempty"`
	// Recurrences are the ticks of the incidents that last or recur.
	Recurrences []view.Stretch `json:"recurrences,omitempty"`
	// Flames has the stacks of each flame graph, packed until it is opened.
	Flames [][]byte `json:"flames,omitempty"`
}

type pageTask struct {
	Name      string   `json:"name"`
	After     []int    `json:"after,omitempty"` // places in the list of tasks
	Exclusive []string `json:"exclusive,omitempty"`
}

type pageLimits struct {
	Tick         []view.Limit `json:"tick"`
	Restore      []view.Limit `json:"restore"`
	CriticalPath []view.Limit `json:"criticalPath"`
}

// pageMark is an incident or a new spike on the timeline.
type pageMark struct {
	Tick  int    `json:"tick"`
	Label string `json:"label"`
	Spike bool   `json:"spike,omitempty"`
}

// packed is a list of zigzag varints, which JSON holds in base64.
type packed []byte

func (p *packed) add(values ...int64) {
	for _, v := range values {
		*p = binary.AppendVarint(*p, v)
	}
}

// pageSeries holds ticks by column.
type pageSeries struct {
	Gap          packed `json:"gap"` // from the previous row's tick
	Depth        packed `json:"depth"`
	Restore      packed `json:"restore"`
	Resimulation packed `json:"resimulation"`
	Save         packed `json:"save"`
	Render       packed `json:"render"`
	Confirm      packed `json:"confirm"`
	CriticalPath packed `json:"criticalPath"`
	Work         packed `json:"work"`
	GC           packed `json:"gc"`
}

type pageDetail struct {
	Tick  int        `json:"tick"`
	Steps []pageStep `json:"steps"`
	Zones packed     `json:"zones"`
}

type pageStep struct {
	Phase result.Phase `json:"phase"`
	Frame int          `json:"frame"`
	Start int64        `json:"start"`
	End   int64        `json:"end"`
	Spans packed       `json:"spans"`
}

func newPageData(r *result.Result) pageData {
	d := pageData{Budget: r.Settings.Budget, Ticks: len(r.Series), Origin: r.Settings.FrameOf(0), Workers: r.Settings.Workers, Worker: view.Worker(r.Settings), Network: newPageNetwork(r)}
	if view.IsProgram(r.Settings) {
		d.Workers = 1 // its other threads are known only by their spans
	}
	d.Player.add(view.PlayerTimes(r)...)
	d.Tasks = packTasks(r.Tasks)
	d.Limits = pageLimits{view.Limits(r, budget.Tick), view.Limits(r, budget.Restore), view.Limits(r, budget.CriticalPath)}
	for _, p := range r.Parts {
		d.Parts = append(d.Parts, p.Name)
	}
	for _, z := range r.Zones {
		d.Zones = append(d.Zones, z.Name)
	}
	var shown []int
	found := view.Findings(r, pageIncidents)
	for _, f := range found {
		shown = append(shown, f.Tick)
		if !f.Slowest {
			d.Marks = append(d.Marks, pageMark{Tick: f.Tick, Label: f.Label})
		}
	}
	d.Recurrences = view.Recurrences(r.Incidents, format.Stride(len(r.Series), pageStretches))
	if len(shown) > 0 {
		d.First = shown[max(slices.IndexFunc(found, view.Finding.Repeatable), 0)]
	} else if len(r.Series) > 0 {
		d.First = view.Peaks(r.Series, len(r.Series), view.TotalTime)[0]
	}
	var cited []int // by what failed
	for _, s := range view.NewSpikes(r, pageSpikes) {
		cited, d.Marks = append(cited, s.Tick), append(d.Marks, pageMark{s.Tick, view.SpikeLabel(s), true})
	}
	for _, f := range view.Spotlit(r) {
		if f.Check.Evidence != nil {
			cited = append(cited, f.Check.Evidence.Tick)
		}
	}
	if len(cited) > 0 && !slices.ContainsFunc(found, func(f view.Finding) bool { return f.Repeatable() && !f.Slowest }) {
		d.First = cited[0]
	}
	shown = append(shown, cited...)
	d.Details = packDetails(r.Details, shown)
	for _, detail := range d.Details {
		shown = append(shown, detail.Tick)
	}
	d.Series = packSeries(r.Series, shown)
	return d
}

func packTasks(tasks []result.Task) []pageTask {
	places := make(map[string]int, len(tasks))
	for i, t := range tasks {
		places[t.Name] = i
	}
	list := make([]pageTask, len(tasks))
	for i, t := range tasks {
		list[i] = pageTask{Name: t.Name, Exclusive: t.Exclusive}
		for _, name := range t.After {
			if place, ok := places[name]; ok {
				list[i].After = append(list[i].After, place)
			}
		}
	}
	return list
}

// packSeries keeps every tick of a run that fits. Of a longer one, it keeps the
// peaks of each chart and the ticks in keep.
func packSeries(series []result.Tick, keep []int) pageSeries {
	metrics, step := []view.Metric{view.TotalTime, view.RestoreTime, view.CriticalPathTime, view.WorkTime}, 1
	if len(series) > pageTicks {
		step = format.Stride(len(series), pageTicks/len(metrics))
	}
	kept := make([]bool, len(series))
	for _, m := range metrics {
		keep = append(keep, view.Peaks(series, step, m)...)
	}
	for _, tick := range keep {
		if tick >= 0 && tick < len(kept) {
			kept[tick] = true
		}
	}
	// Room for the usual figures saves regrowing each column many times.
	room := func(bytes int) packed { return make(packed, 0, bytes*min(len(series), pageTicks)) }
	s := pageSeries{room(1), room(1), room(3), room(4), room(4), room(4), room(1), room(4), room(4), room(1)}
	previous := 0
	for i, t := range series {
		if !kept[i] {
			continue
		}
		s.Gap.add(int64(i - previous))
		s.Depth.add(int64(t.Depth))
		s.Restore.add(t.Restore)
		s.Resimulation.add(t.Resimulation)
		s.Save.add(t.Save)
		s.Render.add(t.Render)
		s.Confirm.add(t.Confirm)
		s.CriticalPath.add(t.CriticalPath)
		s.Work.add(t.Work)
		s.GC.add(bit(t.GC))
		previous = i
	}
	return s
}

// packDetails keeps as many ticks as fit, beginning with those in wanted.
func packDetails(details []result.Detail, wanted []int) []pageDetail {
	rank := func(d result.Detail) uint { return uint(slices.Index(wanted, d.Tick)) } // absent wraps to last
	details = slices.Clone(details)
	slices.SortStableFunc(details, func(a, b result.Detail) int { return cmp.Compare(rank(a), rank(b)) })

	const stepBytes = 70 // of JSON around the spans
	var list []pageDetail
	room := pageDetailBytes
	for _, d := range details {
		p := pageDetail{Tick: d.Tick, Zones: packSpans(d.Zones, 0)}
		size := stepBytes + len(p.Zones)
		for _, s := range d.Steps {
			spans := packSpans(s.Spans, s.Start)
			p.Steps = append(p.Steps, pageStep{s.Phase, s.Frame, s.Start, s.End, spans})
			size += stepBytes + len(spans)
		}
		if size <= room {
			list, room = append(list, p), room-size
		}
	}
	slices.SortFunc(list, func(a, b pageDetail) int { return cmp.Compare(a.Tick, b.Tick) })
	return list
}

func packSpans(spans []result.Span, origin int64) packed {
	p := make(packed, 0, 8*len(spans))
	for _, s := range spans {
		p.add(int64(s.Index), 2*int64(s.Worker)+bit(s.Critical), s.Start-origin, s.End-s.Start)
	}
	return p
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// syncAbove is the lead, in frames, beyond which time sync slows a peer.
const syncAbove = 1.5

// pageTracePlaces bounds what a network adds to the page.
const pageTracePlaces = 20_000

// pageNetwork is what web/views/network.js draws.
type pageNetwork struct {
	Rate      float64 `json:"rate"`
	SyncAbove float64 `json:"syncAbove"`
	Window    int     `json:"window"`
	Lead      int     `json:"lead"`
	// Step is how many ticks share each place of a trace.
	Step int `json:"step"`
	// Traces has the depth, and the net columns without their prefix.
	Traces map[string]pageTrace `json:"traces"`
}

// pageTrace holds the least and the most of each place, as a dip matters as
// much as a peak. Low is empty where each place is one tick.
type pageTrace struct {
	Low  packed `json:"low,omitempty"`
	High packed `json:"high"`
}

var tracedColumns = []string{
	result.ColumnPauses, result.ColumnAdvantage, result.ColumnStretch, result.ColumnBufferFill, result.ColumnUnderrun,
	result.ColumnSendPeriod, result.ColumnCorrectionFrames, result.ColumnCorrectionBytes, result.ColumnCorrectionError, result.ColumnCorrectionJump,
}

func newPageNetwork(r *result.Result) *pageNetwork {
	if view.NewMatch(r) == nil {
		return nil
	}
	n := &pageNetwork{Rate: r.Settings.Rate, SyncAbove: syncAbove, Window: r.Settings.Rollback, Step: format.Stride(len(r.Series), pageTracePlaces)}
	if c := r.Network.Client; c != nil {
		n.Lead = c.Lead
	}
	depths := make([]int64, len(r.Series))
	for i := range r.Series {
		depths[i] = int64(r.Series[i].Depth)
	}
	n.Traces = map[string]pageTrace{"depth": packTrace(depths, n.Step)}
	for _, c := range r.Columns {
		if slices.Contains(tracedColumns, c.Name) && len(c.Values) > 0 {
			n.Traces[strings.TrimPrefix(c.Name, "net.")] = packTrace(c.Values, n.Step)
		}
	}
	return n
}

func packTrace(values []int64, step int) (t pageTrace) {
	for place := range slices.Chunk(values, step) {
		t.High.add(slices.Max(place))
		if step > 1 {
			t.Low.add(slices.Min(place))
		}
	}
	return t
}
