package game

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Param declares a parameter that users change with --set name=value.
// With Choices it is one of those words; with Min below Max it is a whole
// number in that range; otherwise it is free text.
type Param struct {
	Name        string
	Description string
	Default     string
	Choices     []string
	Min, Max    int
}

// Setting is one name=value pair.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Setup is all that may differ between two instances of a game.
type Setup struct {
	Seed    uint64
	Players int // Workload.Players, or the value of its PlayersParam
	// Content is the path given to --content, such as a ROM or a level, or "".
	Content string
	// Settings has a checked value for every declared Param.
	Settings []Setting
}

// Get returns a parameter's value, or "" if the workload does not declare it.
func (s Setup) Get(name string) string {
	for _, setting := range s.Settings {
		if setting.Name == name {
			return setting.Value
		}
	}
	return ""
}

// Int returns the value of a parameter declared with Min and Max.
func (s Setup) Int(name string) int {
	n, _ := strconv.Atoi(s.Get(name)) // checked by Workload.Setup
	return n
}

// Setup checks settings against the workload's parameters and fills in the
// defaults. Of two settings with one name, the later counts.
func (w Workload) Setup(seed uint64, settings ...Setting) (Setup, error) {
	setup := Setup{Seed: seed, Players: w.Players}
	names := make([]string, len(w.Params))
	for i, p := range w.Params {
		names[i] = p.Name
		value, err := p.check(p.Default)
		if err != nil {
			return Setup{}, fmt.Errorf("%s has a bad default: %w", w.Name, err)
		}
		setup.Settings = append(setup.Settings, Setting{p.Name, value})
	}
	for _, s := range settings {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, s.Name) })
		switch {
		case len(names) == 0:
			return Setup{}, fmt.Errorf("cannot set %q: %s has no parameters", s.Name, w.Name)
		case i < 0:
			return Setup{}, fmt.Errorf("%s has no parameter %q: want one of %s", w.Name, s.Name, strings.Join(names, ", "))
		}
		value, err := w.Params[i].check(s.Value)
		if err != nil {
			return Setup{}, err
		}
		setup.Settings[i].Value = value
	}
	if w.PlayersParam != "" {
		setup.Players = setup.Int(w.PlayersParam)
	}
	return setup, nil
}

// check returns value in the parameter's own spelling.
func (p Param) check(value string) (string, error) {
	switch {
	case len(p.Choices) > 0:
		if i := slices.IndexFunc(p.Choices, func(choice string) bool { return strings.EqualFold(choice, value) }); i >= 0 {
			return p.Choices[i], nil
		}
		return "", fmt.Errorf("%s is %q: want one of %s", p.Name, value, strings.Join(p.Choices, ", "))
	case p.Min < p.Max:
		n, err := strconv.Atoi(value)
		if err != nil || n < p.Min || n > p.Max {
			return "", fmt.Errorf("%s is %q: want a whole number from %d to %d", p.Name, value, p.Min, p.Max)
		}
		return strconv.Itoa(n), nil
	}
	return value, nil
}
