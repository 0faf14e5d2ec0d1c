package sampler

import (
	"testing"
	"time"

	"github.com/google/pprof/profile"
)

func TestTheTimeOfALongSystemCallStaysWithIt(t *testing.T) {
	const ms = time.Millisecond
	sample := func(function string, count int64) *profile.Sample {
		at := &profile.Location{Line: []profile.Line{{Function: &profile.Function{Name: function}}}}
		return &profile.Sample{Value: []int64{count, 0}, Label: map[string][]string{"phase": {"render"}}, Location: []*profile.Location{at}}
	}
	for name, c := range map[string]struct {
		other             string
		used, kernel      time.Duration
		physics, theOther time.Duration
	}{
		"ten calls of 20 ms":               {"syscall.Syscall6", 290 * ms, 200 * ms, 90 * ms, 200 * ms},
		"samples lost outside the kernel":  {"syscall.Syscall6", 200 * ms, 0, 180 * ms, 20 * ms},
		"page faults, and no system calls": {"main.spawn", 200 * ms, 100 * ms, 180 * ms, 20 * ms},
		"more samples than periods":        {"syscall.Syscall6", 50 * ms, 5 * ms, 45 * ms, 5 * ms},
	} {
		p := &profile.Profile{Sample: []*profile.Sample{sample("main.physics", 90), sample(c.other, 10)}}
		shareOut(p, ms, c.used, c.kernel)
		if physics, other := time.Duration(p.Sample[0].Value[1]), time.Duration(p.Sample[1].Value[1]); physics != c.physics || other != c.theOther {
			t.Errorf("%s: got %v and %v, want %v and %v", name, physics, other, c.physics, c.theOther)
		}
	}
}

func TestWallProfilesOfOneStretchAddSamplesButNotTime(t *testing.T) {
	none, err := meanOf(nil)
	if err != nil || none.CheckValid() != nil {
		t.Fatalf("with no samples, got %v, %v", none, err)
	}
	one := none.Copy()
	one.Location = []*profile.Location{{ID: 1, Address: 1}}
	one.Sample = []*profile.Sample{{Location: one.Location, Value: []int64{4, 40e6}}}
	p, err := meanOf([]*profile.Profile{one, one.Copy(), one.Copy()})
	if err != nil || len(p.Sample) != 1 || p.Sample[0].Value[0] != 12 || p.Sample[0].Value[1] != 40e6 {
		t.Errorf("got %v, %v", p, err)
	}
}
