package client

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/keeper"
)

func TestTheKernelsKillIsPutDownToWhatHeldTheMemory(t *testing.T) {
	recorder, err := flight.Open(filepath.Join(t.TempDir(), "flight"))
	if err != nil {
		t.Fatal(err)
	}
	defer recorder.Close()
	p := &child{
		options: process.Options{Plans: &plan.List{Window: 8}}, recorder: recorder, output: new(output),
		exit: keeper.Exit{Killed: true, PeakMemory: 1 << 30}, oomKills: machine.OOMKills() - 1,
	}
	if !p.ranOutOfMemory() {
		t.Error("a kill for lack of memory was missed")
	}
	for slot, c := range map[int64]struct {
		crash bool
		share string
	}{100 << 20: {false, "need 800 MiB"}, 10 << 20: {true, "snapshots took 80 MiB"}} {
		recorder.Position().StateBytes, recorder.Position().SlotBytes = slot, slot
		err := p.blameMemory(p.here("exit", "signal: killed"))
		if process.Crashed(err) != c.crash || !strings.Contains(err.Error(), "out of memory at 1 GiB") || !strings.Contains(err.Error(), c.share) {
			t.Errorf("with slots of %d bytes: %v", slot, err)
		}
	}
	p.oomKills = math.MaxInt64
	if p.ranOutOfMemory() {
		t.Error("someone else's kill was put down to memory")
	}
}

func TestOnlyTheCollectorsOwnFaultIsPutDownToMemory(t *testing.T) {
	for top, want := range map[string]bool{"runtime.(*spanQueue).tryDrain": true, "runtime.cgocall": false} {
		p := &child{output: new(output)}
		fmt.Fprintf(p.output, "SIGSEGV: segmentation violation\nPC=0x43f1a8 m=3 sigcode=1 addr=0x0\n\ngoroutine 0 gp=0x1 m=3 mp=0x2 [idle]:\n%s(0x3)\n", top)
		if p.ranOutOfMemory() != want {
			t.Errorf("a fault in %s: want %v", top, want)
		}
	}
}
