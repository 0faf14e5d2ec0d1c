//go:build !linux

package sampler

import (
	"time"

	"github.com/google/pprof/profile"
)

func threadID() int { return 0 }

func sampleNative(t *Timeline, p *profile.Profile) (finish func()) {
	p.Comments = []string{unsampled("that takes Linux")}
	return repeat(func() {
		time.Sleep(5 * time.Millisecond)
		t.advance(t.now())
	})
}
