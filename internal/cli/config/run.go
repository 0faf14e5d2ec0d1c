// Package config settles what a run does, from the defaults, the workload's own,
// rbbench.toml, one of its scenarios and the flags, each of which beats the one
// before.
package config

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/catalog"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/harness"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// Layer is what one source says about a run. Its zero value says nothing.
type Layer struct {
	workload   string
	values     []assignment
	parameters []game.Setting
	limits     []limit
	places     map[string]string // "path:line" by key; empty for a flag
}

type assignment struct {
	key  Key
	text string
}

func (a assignment) recorded() bool {
	return a.key.Name == "rollback" && strings.EqualFold(a.text, harness.RollbackRecorded)
}

// Set checks a key's value and keeps it.
func (l *Layer) Set(key Key, text string) error {
	text = strings.TrimSpace(text)
	if err := key.set(new(Run), text); err != nil {
		return err
	}
	l.values = append(l.values, assignment{key, text})
	l.place(key.Name, "")
	return nil
}

// SetWorkload names the workload.
func (l *Layer) SetWorkload(source string) {
	l.workload = source
	l.place("workload", "")
}

// SetParameter sets a parameter of the workload.
func (l *Layer) SetParameter(name, value string) {
	l.parameters = append(l.parameters, game.Setting{Name: name, Value: value})
	l.place(parameterKey(name), "")
}

func parameterKey(name string) string { return "set." + strings.ToLower(name) }

func (l *Layer) place(key, place string) {
	if l.places == nil {
		l.places = map[string]string{}
	}
	l.places[key] = place
}

// Run is the settings of one run. Its Budgets are those that the user set,
// until [Run.DefaultBudget] is called.
type Run struct {
	harness.Options
	Timeout   time.Duration
	Threshold float64
	MaxTime   time.Duration

	// TimeStraight says that the game is to be timed with no rollback.
	TimeStraight bool
	// Budgeted says that the user set or lifted some budget.
	Budgeted    bool
	tickSettled bool
	places      map[string]string
}

func resolve(scenario string, layers ...Layer) Run {
	r := Run{places: map[string]string{}}
	r.Scenario = scenario
	for _, key := range Keys {
		if key.Default != "" {
			_ = key.set(&r, key.Default) // a test checks the defaults
		}
	}
	for _, l := range layers {
		if l.workload != "" {
			r.Source = l.workload
		}
		if slices.ContainsFunc(l.values, assignment.recorded) {
			r.Net, r.Saving.Strategy = nil, plan.SaveAll // it could not run under an earlier layer's
		}
		for _, a := range l.values {
			_ = a.key.set(&r, a.text) // checked by Layer.Set
		}
		for _, p := range l.parameters {
			r.Settings = append(slices.DeleteFunc(r.Settings, func(s game.Setting) bool { return strings.EqualFold(s.Name, p.Name) }), p)
		}
		r.merge(l.limits)
		maps.Copy(r.places, l.places)
	}
	if _, given := r.places["rollback"]; !given && r.Net != nil && r.Net.Mode == result.NetClient {
		r.Rollback = r.Net.Buffer // a client replays a whole round trip and its lead
	}
	return r
}

// Period is the default budget of a tick at a rate.
func Period(rate float64) int64 {
	if rate == 60 {
		return int64(16600 * time.Microsecond)
	}
	return int64(float64(time.Second) / rate)
}

// DefaultBudget limits the longest tick, unless the user set or lifted that.
func (r *Run) DefaultBudget(limit int64) {
	if !r.tickSettled && limit > 0 {
		r.Budgets, r.tickSettled = slices.Insert(r.Budgets, 0, budget.Budget{Quantity: budget.Tick, Limit: limit}), true
	}
}

// adopt takes the workload's own defaults for what no layer has set.
func (r *Run) adopt(w game.Workload) {
	if _, given := r.places["rate"]; !given && w.Rate != 0 {
		r.Rate = w.Rate
	}
	// Over a network, the depth is the window, which 0 would shut.
	_, given := r.places["rollback"]
	r.TimeStraight = w.NoRollback && !given && r.Net == nil
}

// ForTiming drops the default rollback of a game that never rolls back in play.
// The commands that check determinism keep it.
func (r *Run) ForTiming() {
	if r.TimeStraight {
		r.Rollback = 0
	}
}

// Settle finds the workload and takes its defaults. It reports, at its line, a
// workload, parameter or recording that does not exist.
func (r *Run) Settle(workloads catalog.Catalog) error {
	w, err := child.Find(workloads, r.Source)
	if err != nil {
		return r.at("workload", err)
	}
	r.adopt(w)
	for _, s := range r.Settings {
		if _, err := w.Setup(r.Seed, s); err != nil {
			return r.at(parameterKey(s.Name), err)
		}
	}
	if r.Inputs != "" && r.places["inputs"] != "" {
		if _, err := os.Stat(r.Inputs); os.IsNotExist(err) {
			return r.at("inputs", fmt.Errorf("there is no recording %s: paths count from the config file's folder", r.Inputs))
		}
	}
	if r.Content != "" {
		if _, err := os.Stat(r.Content); os.IsNotExist(err) {
			return r.at("content", fmt.Errorf("there is no content %s: check the path", r.Content))
		}
	}
	return nil
}

// Explain adds the scenario to an error, and the line if it is about a budget.
func (r *Run) Explain(err error) error {
	if err == nil {
		return nil
	}
	for _, b := range r.Budgets {
		if key := "budget " + b.Name(); strings.HasPrefix(err.Error(), key+":") {
			return r.at(key, err)
		}
	}
	return r.at("", err)
}

func (r *Run) at(key string, err error) error {
	if r.Scenario != "" {
		err = fmt.Errorf("scenario %s: %w", r.Scenario, err)
	}
	if place := r.places[key]; place != "" {
		err = fmt.Errorf("%s: %w", place, err)
	}
	return err
}
