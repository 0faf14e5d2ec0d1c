package view

import (
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestWarningsTellAQuotaFromABusyMachine(t *testing.T) {
	const quota, hidden, busy = "the container's CPU quota of 1.5 CPUs throttled", "a CPU quota set outside the container", "the machine was busy"
	for name, c := range map[string]struct {
		quota float64
		noise result.Noise
		want  []string
	}{
		"a moment":     {1.5, result.Noise{RunQueue: 0.004, Throttled: 0.002}, nil},
		"throttled":    {1.5, result.Noise{RunQueue: 0.8, Throttled: 0.4, Contended: true}, []string{quota}},
		"out of sight": {0, result.Noise{RunQueue: 0.05, Throttled: 0.05}, []string{hidden}},
		"busy":         {1.5, result.Noise{RunQueue: 0.8, Contended: true}, []string{busy}},
		"both":         {1.5, result.Noise{RunQueue: 0.8, Throttled: 0.05, Contended: true}, []string{quota, busy}},
	} {
		got := Remarks(&result.Result{Machine: result.Machine{CPUQuota: c.quota}, Noise: c.noise, Settings: result.Settings{Workers: 2}})
		if len(got) != len(c.want) {
			t.Fatalf("%s: got %v, want %q", name, got, c.want)
		}
		for i, remark := range got {
			if !strings.HasPrefix(remark.Text, c.want[i]) {
				t.Errorf("%s: got %q, want %q", name, remark.Text, c.want[i])
			}
		}
	}
}

func TestMachineTextHasTheQuota(t *testing.T) {
	if got, want := MachineText(result.Machine{OS: "linux", Arch: "arm64", Cores: 8, CPUQuota: 1}), "linux/arm64, cores: 8, quota of 1 CPU"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
