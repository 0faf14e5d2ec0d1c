package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/soak/search"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

const (
	// A match may last longestPlay, unless Ticks says otherwise.
	longestPlay = 3 * time.Minute
	// botPlay is how much a game's bot plays, for the search to take pieces from.
	botPlay = 30 * time.Second
	// spareShare of the time goes to checks that are unlikely to show anything.
	spareShare = 0.05
	// leastSearch is the least time that is worth going back to the search for.
	leastSearch = 4 * time.Second
	// overtime is how long after the end a match may still be judged, as it may be the find.
	overtime = 30 * time.Second
)

// HuntOptions describe a hunt. Of the soak's, Seed is the game's in every match, and Ticks the longest match.
type HuntOptions struct {
	Options
	Memory     int64
	Superhuman bool
	// Resume is an archive, a folder with one, or empty.
	Resume string
	// Clips are more recordings to take pieces from, by their paths in ClipFolder.
	Clips      []string
	ClipFolder string
	// Show is given the hunt's state in a line, several times a second.
	Show func(line string)
}

// Hunt is a soak whose matches a search chooses.
type Hunt struct {
	*Soak
	o        HuntOptions
	search   *search.Search
	earlier  *search.Archive // or nil
	recorded []plan.Inputs
	// usual is a match with the seed, depth and start of them all.
	usual match
	chart chart

	spent     time.Duration // on spare checks
	checks    int           // of those
	predicted float64       // the tick of the match being judged, or 0
	crashes   []result.Failure
	worst     *worstTick // or nil
	scale     float64    // the most that a measured tick has been of its prediction
}

// PrepareHunt is Prepare for a hunt.
func PrepareHunt(env job.Env, workloads source.Catalog, o HuntOptions) (_ *Hunt, err error) {
	if o.Workload.Players*o.Workload.InputSize == 0 {
		return nil, fmt.Errorf("%s takes no inputs, so there is no play to search: use soak", o.Workload.Name)
	}
	h := &Hunt{o: o}
	if h.Soak, err = Prepare(env, workloads, o.Options); err != nil {
		return nil, err
	}
	h.hunt, h.shard.Hunt = h, &result.Hunt{Superhuman: o.Superhuman, MemoryLimit: o.Memory}
	if o.Net != nil {
		h.notes.Notice("with --net a match is timed only at the rollbacks that the network gives it, which may miss its slow frames: leave --net out for the worst case")
	}
	if h.recording != nil {
		h.recorded = append(h.recorded, *h.recording)
	}
	for _, path := range o.Clips {
		if r, err := replay.Open(filepath.Join(o.ClipFolder, path)); err != nil {
			h.notes.Noticef("a clip is left out: %v", err)
		} else if r.Frames() > 0 {
			h.recorded = append(h.recorded, h.shape().Recorded(r, r.Frames()))
		}
	}
	return h, h.readEarlier()
}

func (h *Hunt) shape() plan.Inputs {
	return plan.Inputs{Players: h.shard.Settings.Players, Size: h.shard.Settings.InputSize, Controls: h.controls}
}

func (h *Hunt) readEarlier() (err error) {
	path := h.o.Resume
	if path == "" {
		return nil
	} else if job.IsFolder(path) {
		path = filepath.Join(path, store.ArchiveFile)
	}
	switch h.earlier, err = search.ReadArchive(path); {
	case errors.Is(err, os.ErrNotExist): // as on a nightly job's first night
		h.notes.Noticef("there is no %s to resume, so the hunt starts afresh", path)
	case err != nil:
		return err
	case !h.earlier.Fits(h.shape()):
		h.notes.Notice("the game's inputs have changed since the archive was made, so its play is fitted to them")
		fallthrough
	default:
		h.shard.Hunt.Earlier = int64(h.earlier.Searched)
	}
	return nil
}

// Run is as a soak's, and also leaves the archive and the worst tick's folder in dir.
func (h *Hunt) Run(ctx context.Context, dir string) (*result.Soak, error) {
	return h.run(ctx, dir, func() error {
		bounded, cancel := context.WithDeadline(ctx, h.deadline.Add(overtime))
		defer cancel()
		err := h.searchAndJudge(bounded)
		if err != nil && bounded.Err() == nil {
			return err
		}
		h.shard.Hunt.Unfinished = bounded.Err() != nil && ctx.Err() == nil
		archive := h.earlier
		if h.search != nil {
			h.sumUp()
			archive = h.search.Archive(h.elapsed())
		}
		if archive != nil {
			if err := archive.Write(filepath.Join(dir, store.ArchiveFile)); err != nil {
				return err
			}
		}
		return h.keepWorst()
	})
}

func (h *Hunt) searchAndJudge(ctx context.Context) error {
	if playable, err := h.begin(ctx); !playable {
		return err
	}
	defer h.search.Close()
	for over := false; !over && ctx.Err() == nil; {
		err := h.search.Run(ctx, func() bool {
			h.follow()
			over = h.elapsed() >= h.options.Time-h.reserve()
			return over || h.search.HasSuspect(h.hasSpareTime()) || h.checkIsDue()
		})
		if process.Crashed(err) {
			h.notes.Notice("the game crashed as it was set up for the search, so the hunt ended early")
			return h.check(ctx, h.usual.upTo(firstLength))
		} else if err != nil {
			return err
		}
		if err := h.judgeSuspects(ctx, over); err != nil {
			return err
		}
		if over {
			err = h.measureWorst(ctx)
			over = h.elapsed()+leastSearch >= h.options.Time-h.reserve() // as it may have been quick
		} else if h.checkIsDue() {
			err = h.spareCheck(ctx)
		}
		if err != nil {
			return err
		}
	}
	h.profileWorst(ctx)
	return nil
}

// begin checks one ordinary match, and makes the search. playable is false if no match can start.
func (h *Hunt) begin(ctx context.Context) (playable bool, err error) {
	o := h.options
	frames := func(d time.Duration) int { return int(d.Seconds() * o.Rate) }
	m := match{start: h.start, seed: o.Seed, depth: o.Rollback, frames: firstLength + o.Rollback, style: human}
	if job.BotPlays(o.Run) {
		m.frames = max(m.frames, frames(botPlay))
	}
	if m, err = h.withInputs(ctx, m, o.Seed, nil); err != nil {
		return false, err
	}
	if h.recording != nil {
		m.start = h.start
	}
	if m.style == byBot && !m.asCommand {
		h.recorded = append(h.recorded, m.inputs)
	}
	h.usual, h.shard.Hunt.Longest = m, cmp.Or(o.Ticks, max(firstLength, frames(longestPlay)))
	if !o.NoVerify || m.asCommand {
		if !m.asCommand {
			m = m.upTo(leastTicks + m.depth)
		}
		if err := h.check(ctx, m); err != nil || m.asCommand || h.unstarted > 0 {
			return false, err
		}
	}
	start, err := h.starter()
	if err != nil {
		return false, err
	}
	stream := uint64(o.Shard)
	if h.earlier != nil {
		stream += uint64(h.earlier.Hunts) * MaxShards
	}
	random, limits := rand.New(rand.NewPCG(^o.Seed, stream)), map[string]int64{}
	for _, b := range o.Budgets {
		limits[b.Quantity] = b.Limit
	}
	h.search = search.New(search.Options{
		Start: start, Searchers: runtime.GOMAXPROCS(0), Memory: h.o.Memory, Time: o.Time, Now: h.elapsed, Seed: [2]uint64{o.Seed, stream},
		Shape: h.shape(), Rate: o.Rate, Recorded: h.recorded, OnlyRecorded: job.BotPlays(o.Run), Superhuman: h.o.Superhuman,
		Random: func(frames int) plan.Inputs { return h.randomPlay(frames, random) },
		Origin: h.usual.start.Origin(), Longest: h.shard.Hunt.Longest, Earlier: h.earlier,
		Depth: h.timedDepth(), Budget: settings.TickBudget(o.Budgets), Period: int64(float64(time.Second) / o.Rate), Limits: limits,
	})
	return true, nil
}

func (h *Hunt) timedDepth() int {
	if h.options.TimeStraight {
		return 0
	}
	return h.options.Rollback
}

// randomPlay makes up a match in one of a soak's styles, or begins as the recording does.
func (h *Hunt) randomPlay(frames int, random *rand.Rand) plan.Inputs {
	styles := slices.DeleteFunc(slices.Clone(madeUp), func(style string) bool { return style == mashing && !h.o.Superhuman })
	if h.recording != nil {
		styles = append(styles, spliced)
	}
	m := match{frames: frames, style: styles[random.IntN(len(styles))]}
	if h.usual.style == byBot {
		played := h.usual.inputs.From(random.IntN(h.usual.frames))
		m.inputs = h.shape().AtRest(frames)
		for frame := range frames {
			copy(m.inputs.Frame(frame), played.Frame(frame%played.Frames()))
		}
		m.inputs = botInputs(m, m.inputs, random)
	} else {
		m.inputs = h.madeUpInputs(m, random.Uint64())
	}
	h.restyle(m, random)
	return m.inputs
}

// sumUp puts the search's figures into the shard.
func (h *Hunt) sumUp() {
	p, about := h.search.Progress(), h.shard.Hunt
	h.chart.add(h.elapsed(), p)
	h.shard.Matches, h.shard.Ticks, h.shard.Styles = p.Trials, p.Frames, p.Moves
	about.Searchers, about.States, about.Stepping, about.Memory = p.Searchers, p.States, int64(p.Stepping), p.Memory
	about.Growth, about.RandomTime = h.chart.growth, int64(p.Random)/int64(max(1, p.Searchers))
	switch {
	case p.Trials == 0: // it may have ended before its searchers were counted
	case p.Cramped:
		h.notes.Noticef("--memory %s leaves no room for snapshots, so every trial was played from the start: raise it", wording.Bytes(h.o.Memory))
	case p.Searchers < runtime.GOMAXPROCS(0):
		h.notes.Noticef("--memory %s has room for only %s: raise it to use every core", wording.Bytes(h.o.Memory), wording.Count(p.Searchers, "searcher"))
	}
	if p.Words == 0 && p.Trials > 0 {
		h.notes.Notice("the search saw no state that inputs affect, and went by cost alone: if the game is in a menu, give --lead-in; if it has slots, give it a dump or observations")
	}
	if p.Unplayed > 0 {
		h.notes.Noticef("%s of the earlier archive were not played again in this time, and are kept for the next hunt", wording.Count(p.Unplayed, "stretch"))
	}
}
