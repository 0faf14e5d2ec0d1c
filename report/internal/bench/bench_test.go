package bench

import (
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

func TestBenchKeepsNetworksApart(t *testing.T) {
	recorded := fixture.Run(1, 7)
	recorded.Settings.Recorded = true
	for want, r := range map[string]*result.Result{"/net=rtt300ms_loss2pc/save=confirmed": fixture.Peers(), "/net=recorded": recorded, "": fixture.Run(1, 7)} {
		if got := nameKeys(r); got != "/workload=duel"+want+"/depth=7/workers=2" {
			t.Errorf("got %s, want %s in it", got, want)
		}
	}
}
