package result

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/store/swap"
)

// SweepFormat is the version of sweep.json that this release writes.
const SweepFormat = 1

const (
	sweepFile   = "sweep.json"
	maxVariants = 1024
)

// Sweep is one game measured at several values of one setting.
type Sweep struct {
	Format   int    `json:"format"`
	Workload string `json:"workload"`
	Scenario string `json:"scenario,omitempty"`
	// Key is the setting: a config key, "set." and a parameter's name, or
	// "net." and a key of the network.
	Key    string `json:"key"`
	Answer string `json:"answer"`
	// Deepest is the deepest rollback whose longest tick fits, and
	// DeepestOrdinary the deepest at which nine ticks in ten do. They are nil
	// if there is none, or if the sweep is of another key or has no answer.
	Deepest         *int `json:"deepest_rollback"`
	DeepestOrdinary *int `json:"deepest_ordinary_rollback"`
	// FitsUpTo is the last value that fits before any fails, and PausesFrom the
	// first with a net pause. They are for a sweep of a network that worsens, as
	// by its round trip.
	FitsUpTo   string `json:"fits_up_to,omitempty"`
	PausesFrom string `json:"pauses_from,omitempty"`
	// Fastest is the value with the lowest median tick.
	Fastest string `json:"fastest,omitempty"`
	// ClockStep is the step of a clock that was too coarse for an answer.
	ClockStep int64 `json:"clock_step_ns,omitempty"`
	// Desync says that checksums differ which must not.
	Desync      bool      `json:"desync"`
	Interrupted bool      `json:"interrupted"`
	Variants    []Variant `json:"variants"`
	Notices     []string  `json:"notices,omitempty"`
	Started     time.Time `json:"started"`
	Build       Build     `json:"build"`
	Machine     Machine   `json:"machine"`
}

// Variant is the game at one value of a sweep. Its statistics are in
// nanoseconds, over each tick's best round.
type Variant struct {
	Value    string   `json:"value"`
	Settings Settings `json:"settings"`
	Ticks    int      `json:"ticks"`  // how many were measured
	Rounds   int      `json:"rounds"` // how many were finished
	Tick     Stats    `json:"tick_ns"`
	Restore  Stats    `json:"restore_ns"` // over the ticks that restore
	Save     Stats    `json:"save_ns"`
	Over     int      `json:"ticks_over_budget"`

	// These are of the whole run as it was planned. Network is nil under
	// forced rollback, and never has Forced.
	Rollbacks         int      `json:"rollbacks"`
	ResimulatedFrames int      `json:"resimulated_frames"`
	NetPauses         int      `json:"net_pauses"`
	Network           *Network `json:"network,omitempty"`

	// Verdict says whether the longest tick fits. It is empty with no budget.
	Verdict       Verdict `json:"verdict,omitempty"`
	FinalChecksum string  `json:"final_checksum,omitempty"`
	Crash         *Crash  `json:"crash,omitempty"`

	// Observations are those of the first round, sorted by name.
	Observations []Observation `json:"observations,omitempty"`
	// AgainstFirst is set in a sweep of a parameter with choices, for each later
	// variant that finished the same ticks as the first.
	AgainstFirst *Difference `json:"against_first,omitempty"`
}

// Difference sets a variant's typical tick against that of a sweep's first.
// Changes are fractions: -0.25 is a quarter less time.
type Difference struct {
	// Statistic is "p50", or "mean" over a network.
	Statistic string  `json:"statistic"`
	Time      int64   `json:"change_ns"`
	Change    float64 `json:"change"`
	// Low and High bound the change, given the noise that the sweep met.
	// WithinNoise says that 0 lies between them.
	Low          float64 `json:"low"`
	High         float64 `json:"high"`
	WithinNoise  bool    `json:"within_noise"`
	SameChecksum bool    `json:"same_checksum"`
}

// Failed reports whether a variant crashed or desynced.
func (s *Sweep) Failed() bool {
	return s.Desync || slices.ContainsFunc(s.Variants, func(v Variant) bool { return v.Crash != nil })
}

// Write stores s as sweep.json in the folder dir, which it creates if need be.
func (s *Sweep) Write(dir string) error { return swap.WriteListed(dir, jsonFile(sweepFile, s)) }

// LoadSweep reads the sweep in the folder dir. If there is none, the error
// matches [io/fs.ErrNotExist].
func LoadSweep(dir string) (*Sweep, error) {
	path, s := filepath.Join(dir, sweepFile), new(Sweep)
	err := loadVersioned(path, "sweep", s, &s.Format, SweepFormat)
	switch {
	case err != nil:
		return nil, err
	case s.Format < 1 || s.Key == "":
		return nil, fmt.Errorf("%s: not an rbbench sweep: name the folder that sweep wrote with -o", path)
	case len(s.Variants) == 0 || len(s.Variants) > maxVariants:
		return nil, damaged(path, "it has %d variants, not 1 to %d", len(s.Variants), maxVariants)
	}
	for _, v := range s.Variants {
		for _, ns := range []int64{v.Tick.Mean, v.Tick.P50, v.Tick.P99, v.Tick.Max, v.Restore.P50, v.Save.P50, v.Settings.Budget} {
			if ns < 0 {
				return nil, damaged(path, "variant %.40q has a time of %d ns", v.Value, ns)
			}
		}
		err := validateCounts(count{"ticks", v.Ticks}, count{"ticks_over_budget", v.Over}, count{"rollbacks", v.Rollbacks},
			count{"resimulated_frames", v.ResimulatedFrames}, count{"net_pauses", v.NetPauses})
		if err = cmp.Or(err, v.Network.validate(), validateObservations(v.Observations)); err != nil {
			return nil, damaged(path, "variant %.40q: %v", v.Value, err)
		}
	}
	return s, nil
}
