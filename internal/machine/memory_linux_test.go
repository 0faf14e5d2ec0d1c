package machine

import (
	"testing"
	"testing/fstest"
)

func TestSharedMemoryIsTheTightestLimit(t *testing.T) {
	const (
		v1, v2           = "sys/fs/cgroup/memory/", "sys/fs/cgroup/"
		meminfo, groups  = "proc/meminfo", "proc/self/cgroup"
		noSwap, withSwap = "MemAvailable: 100 kB\nSwapFree: 0 kB\n", "MemAvailable: 100 kB\nSwapFree: 1 kB\n"
	)
	type files = map[string]string
	for name, c := range map[string]struct {
		files files
		want  int64
	}{
		"the machine":     {files{meminfo: withSwap}, 101 << 10},
		"no limit in v1":  {files{meminfo: noSwap, groups: "4:memory:/\n", v1 + "memory.limit_in_bytes": "9223372036854771712\n"}, 100 << 10},
		"no limit in v2":  {files{meminfo: noSwap, groups: "0::/\n", v2 + "memory.max": "max\n"}, 100 << 10},
		"a looser cgroup": {files{meminfo: noSwap, groups: "0::/\n", v2 + "memory.max": "999999\n"}, 100 << 10},
		"a parent's, with cache": {files{
			meminfo: noSwap, groups: "0::/ci/job\n", v2 + "ci/job/memory.max": "9000\n",
			v2 + "ci/memory.max": "5000\n", v2 + "ci/memory.current": "4000\n", v2 + "ci/memory.stat": "anon 3700\nactive_file 100\ninactive_file 200\n",
		}, 1300},
		"v2 with swap": {files{meminfo: withSwap, groups: "0::/\n", v2 + "memory.max": "5000\n", v2 + "memory.swap.max": "70\n"}, 5070},
		"a v1 container, which sees the host's path": {files{
			meminfo: withSwap, groups: "5:cpu:/\n4:memory:/docker/abc\n0::/\n", v1 + "memory.limit_in_bytes": "5000\n", v1 + "memory.usage_in_bytes": "1000\n",
			v1 + "memory.memsw.limit_in_bytes": "5500\n", v1 + "memory.memsw.usage_in_bytes": "1000\n",
		}, 4500},
	} {
		system := fstest.MapFS{}
		for path, text := range c.files {
			system[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := sharedMemory(system); got.Free != c.want || !got.Shared || got.Holds(c.want+1) {
			t.Errorf("%s: got %+v, want %d", name, got, c.want)
		}
	}
	if unknown := sharedMemory(fstest.MapFS{}); !unknown.Holds(1 << 60) {
		t.Errorf("with nothing known: got %+v", unknown)
	}
}
