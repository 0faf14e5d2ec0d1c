package bisect

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source/baseref"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// Options say what to search.
type Options struct {
	Good, Bad string // as the user named them
	Command   string // builds a commit, if go build does not
	// Runs has the settings of each scenario, or of the one run.
	Runs    []settings.Run
	Out     string
	Restart bool // even if an earlier search could be resumed
	Env     job.Env
	Log     io.Writer
}

// Run searches, and stores what it finds in o.Out. The end of ctx is not an
// error: the search is then unfinished.
func Run(ctx context.Context, o Options) (*Bisection, error) {
	settingsHash, err := o.hash()
	if err != nil {
		return nil, err
	}
	repository, err := baseref.OpenHistory(ctx)
	if err != nil {
		return nil, err
	}
	line, err := o.line(ctx, repository)
	if err != nil {
		return nil, err
	}
	begun := Bisection{Format: format, Good: line[0], Bad: line[len(line)-1], SettingsHash: settingsHash, Probes: []Probe{}}
	begun.end(Unfinished, "interrupted: give the same command again to go on")
	out, stored, err := openFolder(o.Out)
	if err != nil {
		return nil, err
	}
	defer out.close()
	measurer := newLab(o)
	defer measurer.close()

	save := func(probes []Probe) error {
		b := begun
		b.Probes = probes
		return out.save(b)
	}
	j := &journal{probes: o.resumable(stored, begun), measure: measurer.answer, save: save}
	if stored != nil { // so that an earlier answer is not taken for this one
		if err := save(j.probes); err != nil {
			return nil, err
		}
	}
	s := search{Bisection: new(begun), history: repository, probe: j.ask, log: o.Log}
	err = s.run(ctx, line, o.scenarios())
	s.Probes = j.probes
	switch {
	case err == nil:
		return s.Bisection, out.save(*s.Bisection)
	case ctx.Err() != nil:
		begun.Probes = j.probes
		return &begun, nil
	case j.asked > 0 && j.probes[j.asked-1].Answer.Skip != nil:
		// The user may mend what ended the search, so it is tried again next time.
		_ = save(j.probes[:j.asked-1]) // the first error is the one to tell
	}
	return nil, err
}

// line returns the commits from the good one to the bad one.
func (o Options) line(ctx context.Context, h baseref.History) ([]Commit, error) {
	good, err := h.Find(ctx, o.Good)
	if err != nil {
		return nil, fmt.Errorf("--good %q: %w", o.Good, err)
	}
	bad, err := h.Find(ctx, o.Bad)
	if err != nil {
		return nil, fmt.Errorf("--bad %q: %w", o.Bad, err)
	}
	if good.Hash == bad.Hash {
		return nil, fmt.Errorf("--good and --bad both name commit %s: give an earlier one as --good; changes that are not committed do not count", Short(bad.Hash))
	}
	line, err := h.Line(ctx, good.Hash, bad.Hash)
	if err != nil || len(line) > 0 {
		return line, err
	}
	fork, err := h.Fork(ctx, good.Hash, bad.Hash)
	cure := "they share no history"
	switch {
	case err != nil:
		return nil, err
	case fork == bad.Hash:
		cure = "it comes after it, so swap them"
	case fork != "":
		cure = "try the commit at which they part, --good " + Short(fork)
	case h.Shallow(ctx):
		cure = "this clone is shallow, so run git fetch --unshallow"
	}
	return nil, fmt.Errorf("--good %q is not an ancestor of --bad %q: %s", o.Good, o.Bad, cure)
}

func (o Options) scenarios() (list []scenario) {
	for _, s := range o.Runs {
		list = append(list, scenario{name: s.Scenario, threshold: s.Threshold, budgeted: len(s.Budgets) > 0})
	}
	return list
}

// hash stands for all that a probe's answer depends on, apart from its commits.
// It also finds the mistakes in the settings that need no build to show.
func (o Options) hash() (string, error) {
	type run struct {
		Scenario, Inputs, Content string
		Settings                  result.Settings
		Budgets                   []budget.Budget
		Threshold                 float64
	}
	all := struct {
		Command  string
		Compiler []result.Setting
		Machine  result.Machine
		Runs     []run
	}{Command: o.Command, Compiler: machine.Build().Settings, Machine: machine.Describe()}
	for _, s := range o.Runs {
		j, err := job.New(job.Env{Observer: job.Quiet}, s, nil)
		if err != nil {
			return "", err
		}
		all.Runs = append(all.Runs, run{s.Scenario, machine.HashOf(s.Inputs), machine.HashOf(s.Content), j.Portable(), s.Budgets, s.Threshold})
	}
	text, err := json.Marshal(all)
	return fmt.Sprintf("%.16x", sha256.Sum256(text)), err
}

// resumable returns the probes of a stored search, if that is an unfinished
// start of this one.
func (o Options) resumable(stored *Bisection, begun Bisection) []Probe {
	const afresh = "notice: the unfinished search in %s %s, so this one starts afresh\n"
	switch {
	case o.Restart || stored == nil || stored.Outcome != Unfinished || len(stored.Probes) == 0:
	case stored.Good.Hash != begun.Good.Hash || stored.Bad.Hash != begun.Bad.Hash:
		fmt.Fprintf(o.Log, afresh, o.Out, "was between other commits")
	case stored.SettingsHash != begun.SettingsHash:
		fmt.Fprintf(o.Log, afresh, o.Out, "had other settings, or another machine")
	default:
		fmt.Fprintf(o.Log, "resuming the search in %s after %s\n", o.Out, wording.Count(len(stored.Probes), "probe"))
		return stored.Probes
	}
	return []Probe{}
}
