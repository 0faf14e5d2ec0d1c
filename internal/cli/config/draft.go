package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

// Draft is what the layers say about a run. It lacks what only the game can
// tell, which Resolve adds.
type Draft struct {
	settings.Run
	Name string // of the workload, or empty for the first
	// command, if it has any words, is the game in place of Name.
	command source.Command
	// Budgeted says that the user set or lifted some budget.
	Budgeted  bool
	tickGiven bool
	places    map[string]string
	controls  controls.Written
	// meant has the keys that a flag or a scenario set, with the inputs or after them.
	meant map[string]bool
	// inconclusive is kept out of Run, since only a gate heeds it.
	inconclusive string
}

// FailsInconclusive reports whether a gate is to fail where it cannot tell.
func (d *Draft) FailsInconclusive() bool { return d.inconclusive == inconclusiveFail }

// Game is the game that the layers name, which has yet to be found.
func (d *Draft) Game(workloads source.Catalog) source.Source {
	if len(d.command.Args) > 0 {
		return source.Program(d.command)
	}
	return workloads.Named(d.Name)
}

func layered(scenario string, layers ...Layer) Draft {
	d := Draft{places: map[string]string{}, meant: map[string]bool{}}
	d.Scenario = scenario
	for _, key := range Keys {
		if key.Default != "" {
			_ = key.set(&d, key.Default) // a test checks the defaults
		}
	}
	for i, l := range layers {
		if l.namesGame() {
			d.Name, d.command = l.workload, l.command
		}
		if slices.ContainsFunc(l.values, assignment.recorded) {
			d.Net, d.Saving.Strategy = nil, plan.SaveAll // it could not run under an earlier layer's
		}
		for _, a := range l.values {
			_ = a.key.set(&d, a.text) // checked by Layer.Set
		}
		for _, p := range l.parameters {
			d.Params = append(slices.DeleteFunc(d.Params, func(s game.Setting) bool { return strings.EqualFold(s.Name, p.Name) }), p)
		}
		if l.controls != nil {
			d.controls = *l.controls
		}
		d.merge(l.limits)
		maps.Copy(d.places, l.places)
		if l.Has("inputs") {
			clear(d.meant)
		}
		for key := range l.places {
			d.meant[key] = i > 0
		}
	}
	if !d.given("rollback") && d.Net != nil && d.Net.Mode == result.NetClient {
		d.Rollback = d.Net.Buffer // a client replays a whole round trip and its lead
	}
	return d
}

func (d *Draft) given(key string) bool {
	_, given := d.places[key]
	return given
}

// Period is the default budget of a tick at a rate.
func Period(rate float64) int64 {
	if rate == 60 {
		return int64(16600 * time.Microsecond)
	}
	return int64(float64(time.Second) / rate)
}

// BudgetsWith returns the budgets with a limit on the longest tick, unless the
// user set or lifted that.
func (d *Draft) BudgetsWith(tick int64) []budget.Budget {
	if d.tickGiven || tick == 0 {
		return d.Budgets
	}
	return append([]budget.Budget{{Quantity: budget.Tick, Limit: tick}}, d.Budgets...)
}

// Purpose is what a run is for, on which two defaults depend.
type Purpose int

// The purposes.
const (
	ForTiming    Purpose = iota
	ForComparing         // with a base, which takes the place of the default budget
	ForChecking          // determinism, so even a game that never rolls back in play does
)

// Resolve completes the settings with the game that was found. It reports,
// at its line, a parameter, recording or content that does not exist.
func (d *Draft) Resolve(ctx context.Context, src source.Source, w game.Workload, purpose Purpose) (settings.Run, error) {
	s := d.Run
	for _, p := range s.Params {
		if _, err := w.Setup(s.Seed, p); err != nil {
			return s, d.At(parameterKey(p.Name), err)
		}
	}
	setup, err := w.Setup(s.Seed, s.Params...)
	if err != nil {
		return s, d.Explain(err)
	}
	s.Source, s.Workload, s.AllParams = src, w, setup.Settings
	s.Workload.Players, s.FromClip.Players = setup.Players, !d.meant[parameterKey(w.PlayersParam)]
	if err := d.controls.Check(w.InputSize); err != nil {
		return s, d.At("", err)
	}
	if s.ControlsGiven = len(d.controls.Controls) > 0; s.ControlsGiven {
		s.Workload.Controls = d.controls.Controls
	}
	if _, err := os.Stat(s.Inputs); s.Inputs != "" && d.places["inputs"] != "" && os.IsNotExist(err) {
		return s, d.At("inputs", fmt.Errorf("there is no recording %s: paths count from the config file's folder", s.Inputs))
	}
	if _, err := os.Stat(s.State); s.State != "" && d.places["state"] != "" && os.IsNotExist(err) {
		return s, d.At("state", fmt.Errorf("there is no state %s: paths count from the config file's folder", s.State))
	}
	if s.Content, err = d.fullContent(); err != nil {
		return s, err
	}
	if !d.given("rate") {
		setup.Content = s.Content
		started, err := src.RateWith(ctx, setup, s.Timeout)
		if err != nil {
			return s, d.Explain(err)
		}
		s.Rate = cmp.Or(started, w.Rate, s.Rate)
	}
	// Over a network, the depth is the window, which 0 would shut.
	s.TimeStraight = w.NoRollback && !d.given("rollback") && s.Net == nil
	if s.TimeStraight && purpose != ForChecking {
		s.Rollback = 0
	}
	if purpose != ForComparing {
		s.Budgets = d.BudgetsWith(Period(s.Rate))
	}
	return s, nil
}

// fullContent returns the full path of the content, or "" if there is none.
func (d *Draft) fullContent() (string, error) {
	if d.Content == "" {
		return "", nil
	}
	if _, err := os.Stat(d.Content); os.IsNotExist(err) {
		return "", d.At("content", fmt.Errorf("there is no content %s: check the path", d.Content))
	}
	return filepath.Abs(d.Content)
}

// Explain adds the scenario to an error, and the line if it is about a budget.
func (d *Draft) Explain(err error) error {
	if unfit, ok := errors.AsType[*settings.BudgetError](err); ok {
		return d.At("budget "+unfit.Name, err)
	}
	return d.At("", err)
}

// At adds to an error the scenario, and the line that set a key.
func (d *Draft) At(key string, err error) error {
	if d.Scenario != "" {
		err = fmt.Errorf("scenario %s: %w", d.Scenario, err)
	}
	if place := d.places[key]; place != "" {
		err = fmt.Errorf("%s: %w", place, err)
	}
	return err
}
