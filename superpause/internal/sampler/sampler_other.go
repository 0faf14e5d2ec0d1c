//go:build !linux

package sampler

import (
	"github.com/google/pprof/profile"
)

func threadID() int { return 0 }

func sampleNative(t *Timeline, p *profile.Profile) (finish func()) {
	return sampleNothing(t, p, "that takes Linux")
}

func sampleFaster(uint64) (stop func()) { return nil }
