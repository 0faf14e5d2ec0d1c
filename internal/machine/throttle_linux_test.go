package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestThrottlingIsReadWithoutAllocating(t *testing.T) {
	root := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	throttled := func(group string, micros int) {
		write("sys/fs/cgroup/"+group+"/cpu.max", "50000 100000\n")
		write("sys/fs/cgroup/"+group+"/cpu.stat", fmt.Sprintf("usage_usec 99\nnr_throttled 4\nthrottled_usec %d\nnr_bursts 1\n", micros))
	}
	write("proc/self/cgroup", "0::/ci/job\n")
	throttled("ci", 700)
	throttled("ci/job", 0)
	var counted throttle
	counted.open(root)
	throttled("ci", 1700)
	throttled("ci/job", 20_000)
	for _, want := range []time.Duration{21 * time.Millisecond, 0} {
		if got := time.Duration(counted.since()); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if allocs := testing.AllocsPerRun(10, func() { counted.since() }); allocs != 0 {
		t.Errorf("a reading makes %v allocations", allocs)
	}
}

func BenchmarkThrottleReading(b *testing.B) {
	var counted throttle
	counted.open("/")
	for b.Loop() {
		counted.since()
	}
}
