package job

import (
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

func TestThreadsBeyondAQuotaAreNoticed(t *testing.T) {
	for _, c := range []struct {
		quota              cgroup.Quota
		workers, competing int
		want               string
	}{
		{cgroup.Quota{}, 64, 0, ""},
		{cgroup.Quota{Time: 1, Period: 2}, 1, 0, ""},
		{cgroup.Quota{Time: 5, Period: 2}, 2, 0, ""},
		{cgroup.Quota{Time: 5, Period: 2}, 3, 0, "3 workers are more than the container's CPU quota of 2.5 CPUs"},
		{cgroup.Quota{Time: 5, Period: 2}, 2, 1, "2 workers and 1 competing thread are more"},
	} {
		n := Notes{Observer: Quiet}
		n.Quota(c.quota, settings.Run{Workers: c.workers, Compete: make([]result.Competitor, c.competing)})
		if got := strings.Join(n.Notices, ""); !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
