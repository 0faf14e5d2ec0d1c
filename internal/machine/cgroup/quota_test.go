package cgroup

import (
	"slices"
	"testing"
	"testing/fstest"
	"time"
)

const (
	own, mounts = "proc/self/cgroup", "proc/self/mountinfo"
	v1, v2      = "sys/fs/cgroup/cpu,cpuacct/", "sys/fs/cgroup/"
)

type files map[string]string

func (f files) system() fstest.MapFS {
	system := fstest.MapFS{}
	for path, text := range f {
		system[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return system
}

func mountV1(root string) string {
	return "35 30 0:31 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n" +
		"36 30 0:32 " + root + " /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct\n" +
		"37 30 0:33 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
}

func mountV2(root, point string) string {
	return "29 23 0:26 " + root + " " + point + " rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
}

func TestTheQuotaIsTheTightestInSight(t *testing.T) {
	usual := mountV2("/", "/sys/fs/cgroup")
	for name, c := range map[string]struct {
		files files
		want  float64
	}{
		"no groups":         {files{}, 0},
		"no quota in v1":    {files{own: "3:cpu,cpuacct:/\n", mounts: mountV1("/"), v1 + "cpu.cfs_quota_us": "-1\n", v1 + "cpu.cfs_period_us": "100000\n"}, 0},
		"no quota in v2":    {files{own: "0::/\n", mounts: usual, v2 + "cpu.max": "max 100000\n"}, 0},
		"a damaged file":    {files{own: "0::/\n", mounts: usual, v2 + "cpu.max": "50000 0\n"}, 0},
		"all of the cores":  {files{own: "0::/\n", mounts: usual, v2 + "cpu.max": "800000 100000\n"}, 0},
		"a namespace":       {files{own: "0::/\n", mounts: usual, v2 + "cpu.max": "150000 100000\n"}, 1.5},
		"no list of mounts": {files{own: "0::/job\n", v2 + "job/cpu.max": "50000 100000\n"}, 0.5},
		"an ancestor's, with another period": {files{
			own: "0::/ci/job/step\n", mounts: usual, v2 + "ci/job/step/cpu.max": "30000 10000\n", v2 + "ci/job/cpu.max": "max 100000\n", v2 + "ci/cpu.max": "200000 100000\n",
		}, 2},
		"v1 beside v2, mounted from the container's group": {files{
			own: "0::/\n4:cpuset:/\n3:cpu,cpuacct:/docker/abc/job\n", mounts: mountV1("/docker/abc"),
			v1 + "job/cpu.cfs_quota_us": "25000\n", v1 + "job/cpu.cfs_period_us": "50000\n",
		}, 0.5},
		"the mount that shows most": {files{
			own: "0::/ci/job\n", mounts: mountV2("/ci/job", "/sys/fs/cgroup") + mountV2("/", `/host\040groups`), "host groups/ci/cpu.max": "100000 100000\n",
		}, 1},
		"a mount of another group": {files{own: "0::/ci/job2\n", mounts: mountV2("/ci/job", "/sys/fs/cgroup"), v2 + "cpu.max": "50000 100000\n"}, 0},
		"outside the namespace":    {files{own: "0::/../other\n", mounts: usual, v2 + "cpu.max": "50000 100000\n"}, 0},
	} {
		if got := tightest(c.files.system(), 8); got.CPUs() != c.want {
			t.Errorf("%s: got %+v, want %v CPUs", name, got, c.want)
		}
	}
}

func TestThreadsFitInTheQuota(t *testing.T) {
	for tenths, want := range map[time.Duration]int{5: 1, 10: 1, 19: 1, 20: 2, 35: 3, 60: 4} {
		if got := (Quota{tenths, 10}).Threads(4); got != want {
			t.Errorf("%d tenths of a CPU: got %d of 4 threads, want %d", tenths, got, want)
		}
	}
	if got := (Quota{}).Threads(4); got != 4 {
		t.Errorf("no quota: got %d of 4 threads", got)
	}
}

func TestThrottleCounters(t *testing.T) {
	micro := func(file string) Counter { return Counter{v2 + file, "throttled_usec ", time.Microsecond} }
	for name, c := range map[string]struct {
		files files
		want  []Counter
	}{
		"an old kernel with no quota": {files{own: "0::/\n", v2 + "cpu.stat": "throttled_usec 0\n"}, nil},
		"an old kernel with two": {
			files{own: "0::/a/b/c\n", v2 + "a/b/c/cpu.max": "2 1\n", v2 + "a/cpu.max": "1 1\n"},
			[]Counter{micro("a/b/c/cpu.stat"), micro("a/cpu.stat")},
		},
		"a quota out of sight, and a group without the controller": {
			files{own: "0::/step\n", v2 + "step/cpu.stat.local": "", v2 + "cpu.max": "max 100000\n", v2 + "cpu.stat.local": "throttled_usec 7\n"},
			[]Counter{micro("cpu.stat.local")},
		},
		"v1": {
			files{own: "3:cpu,cpuacct:/\n", mounts: mountV1("/"), v1 + "cpu.cfs_quota_us": "1\n", v1 + "cpu.cfs_period_us": "2\n"},
			[]Counter{{v1 + "cpu.stat", "throttled_time ", time.Nanosecond}},
		},
	} {
		if got := ThrottleCounters(c.files.system()); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
