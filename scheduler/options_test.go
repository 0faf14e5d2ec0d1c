package scheduler

import (
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/machine/cgroup"
)

func TestDefaultsFitTheQuota(t *testing.T) {
	quota, chosen := cgroup.Quota{Time: 250 * time.Millisecond, Period: 100 * time.Millisecond}, Options{Workers: 6, Spin: time.Second}
	for name, c := range map[string]struct {
		quota       cgroup.Quota
		given, want Options
	}{
		"no quota":       {cgroup.Quota{}, Options{}, Options{Workers: 3, Spin: defaultSpin}},
		"2.5 CPUs":       {quota, Options{}, Options{Workers: 2, Spin: quotaSpin}},
		"a choice stays": {quota, chosen, chosen},
	} {
		if got := c.given.withDefaults(3, c.quota); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
