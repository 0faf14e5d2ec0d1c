// Package config resolves what a run does, from the defaults, the workload's own,
// rbbench.toml, one of its scenarios and the flags, each of which beats the one
// before.
package config

import (
	"strings"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
)

// Layer is what one source says about a run. Its zero value says nothing.
type Layer struct {
	workload   string
	command    source.Command // in place of a workload
	values     []assignment
	parameters []game.Setting
	limits     []limit
	controls   *controls.Written // or nil; it takes the place of an earlier layer's
	places     map[string]string // "path:line" by key; empty for a flag
}

type assignment struct {
	key  Key
	text string
}

func (a assignment) recorded() bool {
	return a.key.Name == "rollback" && strings.EqualFold(a.text, settings.RollbackRecorded)
}

// Set checks a key's value and keeps it.
func (l *Layer) Set(key Key, text string) error {
	text = strings.TrimSpace(text)
	if err := key.set(new(Draft), text); err != nil {
		return err
	}
	l.values = append(l.values, assignment{key, text})
	l.place(key.Name, "")
	return nil
}

// SetWorkload names the workload.
func (l *Layer) SetWorkload(name string) {
	l.workload = name
	l.place("workload", "")
}

// SetCommand names a game that is its own program.
func (l *Layer) SetCommand(c source.Command) {
	l.command = c
	l.place("workload", "")
}

func (l *Layer) namesGame() bool { return l.workload != "" || len(l.command.Args) > 0 }

// SetParameter sets a parameter of the workload.
func (l *Layer) SetParameter(name, value string) {
	l.parameters = append(l.parameters, game.Setting{Name: name, Value: value})
	l.place(parameterKey(name), "")
}

// AddControl describes one more control of the game's input.
func (l *Layer) AddControl(text string) error { return l.described().Add(text) }

func (l *Layer) described() *controls.Written {
	if l.controls == nil {
		l.controls = new(controls.Written)
	}
	return l.controls
}

func parameterKey(name string) string { return "set." + strings.ToLower(name) }

func (l *Layer) place(key, place string) {
	if l.places == nil {
		l.places = map[string]string{}
	}
	l.places[key] = place
}
