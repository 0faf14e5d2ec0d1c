// Package network models a match over a network, in virtual time and from a
// seed, and yields the plans that the measured machine would run.
package network

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// Spec describes a network and the netcode on it.
type Spec struct {
	Mode result.NetMode

	RTT    time.Duration
	Jitter time.Duration // a packet is up to this much early or late
	// Loss and Reorder are shares of the packets, and Burst is how many are
	// lost in a row on average, or 0 for losses that are independent.
	Loss, Reorder, Burst float64
	// Drift is how much longer the other machine's clock takes over a tick.
	Drift float64

	Redundancy int // earlier inputs in each packet, or All
	Delay      int // frames of input delay, or Auto
	AnyInput   bool
	Sync       bool
	Feedback   bool
	Slow       float64 // the other peer's costs, as a multiple of the measured one's
	Disconnect time.Duration

	Lead, Buffer int  // inputs that a server gathers before it starts, and has room for
	Adaptive     bool // the client steers its period by the buffer's fill
	// Tick is the period that the client's own clock gives, or 0 for the right
	// one. Each is up to Wobble shorter or longer.
	Tick, Wobble time.Duration
	Smooth       bool
	Smoothing    int    // frames over which a smoothed correction is shown
	Track        string // a number in the game's dump, or empty
}

// The values that stand for words.
const (
	All  = -1
	Auto = -1
)

// defaultDelay is the input delay of peers that roll back.
const defaultDelay = 3

var defaults = Spec{
	Mode: result.NetRollback, Redundancy: All, Delay: Auto, Sync: true, Slow: 1, Disconnect: 5 * time.Second,
	Lead: 4, Buffer: 24, Adaptive: true, Smoothing: 6,
}

// A preset is short for some keys.
type preset struct{ name, keys string }

var presets = []preset{
	{"lan", "rtt=2ms,jitter=500us"},
	{"wifi", "rtt=90ms,jitter=25ms,loss=3%,burst=3,reorder=1%,drift=0.1%"},
	{"intercontinental", "rtt=240ms,jitter=15ms,loss=1%,burst=2,reorder=0.5%,drift=0.1%"},
}

// field is one key of a spec, bound to its value.
type field struct {
	name  string
	modes []result.NetMode // that it bears on; nil for all
	value
}

var (
	peerModes    = []result.NetMode{result.NetRollback, result.NetLockstep}
	rollbackMode = peerModes[:1]
	clientMode   = []result.NetMode{result.NetClient}
)

// trackKey is the one key whose value keeps its case.
const trackKey = "track"

func fieldName(into *string) value {
	return value{func(text string) error {
		*into = text
		if text == "" {
			return errors.New("want the name of a number in the game's dump")
		}
		return nil
	}, func() string { return *into }}
}

func (s *Spec) fields() []field {
	return []field{
		{"mode", nil, word(&s.Mode, result.NetRollback, result.NetLockstep, result.NetClient)},
		{"rtt", nil, duration(&s.RTT, 0, 10*time.Second)},
		{"jitter", nil, duration(&s.Jitter, 0, 10*time.Second)},
		{"loss", nil, percentage(&s.Loss, 0, 100)},
		{"burst", nil, number(&s.Burst, 1, 1000)},
		{"reorder", nil, percentage(&s.Reorder, 0, 100)},
		{"drift", nil, percentage(&s.Drift, -50, 100)},
		{"redundancy", nil, whole(&s.Redundancy, 0, 600, "all")},
		{"delay", peerModes, whole(&s.Delay, 0, 600, "auto")},
		{"on", rollbackMode, either(&s.AnyInput, "wrong", "any")},
		{"sync", peerModes, either(&s.Sync, "off", "on")},
		{"feedback", peerModes, either(&s.Feedback, "off", "on")},
		{"slow", peerModes, number(&s.Slow, 0.01, 100)},
		{"disconnect", nil, duration(&s.Disconnect, 100*time.Millisecond, 10*time.Minute)},
		{"lead", clientMode, whole(&s.Lead, 1, 600, "")},
		{"buffer", clientMode, whole(&s.Buffer, 1, 600, "")},
		{"send", clientMode, either(&s.Adaptive, "fixed", "adaptive")},
		{"tick", clientMode, duration(&s.Tick, 100*time.Microsecond, 10*time.Second)},
		{"wobble", clientMode, duration(&s.Wobble, 0, 10*time.Second)},
		{"correction", clientMode, either(&s.Smooth, "snap", "smooth")},
		{"smoothing", clientMode, whole(&s.Smoothing, 2, 600, "")},
		{trackKey, clientMode, fieldName(&s.Track)},
	}
}

// Parse reads presets and keys, such as "wifi,loss=10%". A later key beats an
// earlier one.
func Parse(text string) (*Spec, error) {
	s := defaults
	fields := s.fields()
	var given []field
	items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' })
	if len(items) == 0 {
		return nil, fmt.Errorf("it is empty: %s", wantSpec())
	}
	named := ""
	for len(items) > 0 {
		name, text, isKey := strings.Cut(items[0], "=")
		name, items = strings.ToLower(strings.TrimSpace(name)), items[1:]
		if i := slices.IndexFunc(presets, func(p preset) bool { return p.name == name }); i >= 0 && !isKey {
			if named != "" {
				return nil, fmt.Errorf("%s and %s are both presets: name one, or compare them with sweep", named, name)
			}
			// Keys beat a preset wherever it stands.
			items, named = slices.Concat(strings.Split(presets[i].keys, ","), current(given), items), name
			continue
		}
		if !isKey && (name == string(result.NetLockstep) || name == string(result.NetClient)) {
			name, text, isKey = "mode", name, true
		}
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		switch {
		case name == "" && !isKey:
			continue
		case i < 0 || !isKey:
			return nil, unknown(name, isKey)
		}
		plain := strings.TrimSpace(text)
		if name != trackKey {
			plain = strings.ToLower(plain)
		}
		if err := fields[i].set(plain); err != nil {
			return nil, fmt.Errorf("%s is %.40q: %w", name, text, err)
		}
		given = append(given, fields[i])
	}
	return &s, s.check(given)
}

func (s *Spec) check(given []field) error {
	for _, f := range given {
		switch {
		case f.modes == nil || slices.Contains(f.modes, s.Mode):
		case slices.Equal(f.modes, clientMode):
			return fmt.Errorf("%s has no meaning with mode=%s: add mode=client, or leave it out", f.name, s.Mode)
		default:
			return fmt.Errorf("%s has no meaning with mode=%s: leave it out", f.name, s.Mode)
		}
	}
	if s.Lead > s.Buffer {
		return fmt.Errorf("a buffer of %d cannot hold a lead of %d: raise buffer or lower lead", s.Buffer, s.Lead)
	}
	if s.Smoothing != defaults.Smoothing && !s.Smooth {
		return errors.New("smoothing counts only with correction=smooth: add that")
	}
	if s.Slow != 1 && !s.Feedback {
		return errors.New("slow scales the measured costs, which count only with feedback=on: add that")
	}
	if s.Burst > 0 && s.Loss < 1 && s.Loss > s.Burst/(s.Burst+1) {
		return fmt.Errorf("bursts of %g cannot lose %g%% of the packets: raise burst or lower loss", s.Burst, s.Loss*100)
	}
	return nil
}

func unknown(name string, isKey bool) error {
	switch names := Keys(); {
	case isKey:
		return fmt.Errorf("%.40q is not a key: %s", name, wording.Hint(name, names))
	case slices.Contains(names, name):
		return fmt.Errorf("%s has no value: write %s=…", name, name)
	case name[0] >= '0' && name[0] <= '9':
		return fmt.Errorf("%.40q has no key: write one before it, as in rtt=200ms, and decimals with a point", name)
	}
	if meant, found := wording.Closest(name, Presets()); found {
		return fmt.Errorf("%.40q is not a preset: did you mean %q?", name, meant)
	}
	return fmt.Errorf("%.40q is not a preset: %s", name, wantSpec())
}

// Presets lists the names that stand for some keys.
func Presets() (names []string) {
	for _, p := range presets {
		names = append(names, p.name)
	}
	return names
}

func wantSpec() string {
	return "want " + strings.Join(Presets(), ", ") + ", or keys such as rtt=200ms,jitter=20ms,loss=2%"
}

func current(fields []field) (items []string) {
	for _, f := range fields {
		items = append(items, f.name+"="+f.text())
	}
	return items
}

// String spells out the round trip and every key that is not at its default.
func (s *Spec) String() string {
	plain := defaults
	usual := current(plain.fields())
	return strings.Join(slices.DeleteFunc(current(s.fields()), func(item string) bool {
		return !strings.HasPrefix(item, "rtt=") && slices.Contains(usual, item)
	}), ",")
}

// Keys lists the names that take a value in a spec.
func Keys() (names []string) {
	for _, f := range new(Spec).fields() {
		names = append(names, f.name)
	}
	return names
}

// Abbreviate writes a spec as a preset and the keys that differ from it, where
// that takes fewer items. The two read as the same spec. Results store the
// keys, which mean the same whatever becomes of the presets.
func Abbreviate(text string) string {
	s, err := Parse(text)
	if err != nil {
		return text
	}
	spelled := strings.Split(s.String(), ",")
	best := strings.Split(text, ",")
	for _, p := range presets {
		keys := strings.Split(p.keys, ",")
		items := slices.Concat([]string{p.name}, slices.DeleteFunc(slices.Clone(spelled), func(item string) bool { return slices.Contains(keys, item) }))
		if again, err := Parse(strings.Join(items, ",")); err == nil && *again == *s && len(items) < len(best) {
			best = items
		}
	}
	return strings.Join(best, ",")
}
