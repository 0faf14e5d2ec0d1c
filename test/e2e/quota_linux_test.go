package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// halfCPUGroup makes a control group below one with a quota of half a CPU, where Go's
// runtime does not look. It skips the test if that is not allowed.
func halfCPUGroup(t *testing.T) string {
	t.Helper()
	top, file, quota := "/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "50000"
	if _, err := os.Stat("/sys/fs/cgroup/cgroup.controllers"); err == nil {
		top, file, quota = "/sys/fs/cgroup", "cpu.max", "50000 100000"
	}
	outer, err := os.MkdirTemp(top, "rbbench-test-")
	if err != nil {
		t.Skipf("cannot make a control group: %v", err)
	}
	inner := filepath.Join(outer, "inner")
	t.Cleanup(func() {
		for _, dir := range []string{inner, outer} {
			eventually(t, dir+" is empty", func() bool { err := os.Remove(dir); return err == nil || os.IsNotExist(err) })
		}
	})
	if err := os.Mkdir(inner, 0o700); err != nil {
		t.Skipf("cannot nest a control group: %v", err)
	}
	if _, err := os.Stat(filepath.Join(outer, file)); err != nil {
		t.Skipf("the group has no CPU quota: %v", err)
	}
	if err := os.WriteFile(filepath.Join(outer, file), []byte(quota), 0o600); err != nil {
		t.Skipf("cannot set a CPU quota: %v", err)
	}
	return inner
}

func TestARealQuotaSetsTheWorkersAndIsNamed(t *testing.T) {
	s := newSandbox(t)
	group := halfCPUGroup(t)
	// One tick needs three periods' worth of the quota.
	s.write("long.toml", "[[task]]\nname = 'step'\ncost = '150ms'\n")
	p := s.command("run long.toml --ticks 1 --rollback 0 --budget off --pause off --no-verify --json")
	const refused = 99
	p.cmd.Path, p.cmd.Args = "/bin/sh", append([]string{"sh", "-c", `echo $$ > "$0/cgroup.procs" || exit 99; exec "$@"`, group}, p.cmd.Args...)
	if p.start().wait().exit() == refused {
		t.Skipf("cannot join a control group: %s", &p.stderr)
	}
	res := decode[result.Result](p.wantExit(0))
	if res.Machine.CPUQuota != 0.5 || res.Settings.Workers != 1 {
		t.Errorf("got %d workers on %+v, want 1 under a quota of 0.5", res.Settings.Workers, res.Machine)
	}
	// A busy machine may keep the game below its quota, and a sandbox may only pretend to have one.
	stat, _ := os.ReadFile(filepath.Join(filepath.Dir(group), "cpu.stat"))
	enforced := regexp.MustCompile(`nr_throttled [1-9]`).Match(stat)
	if enforced && res.Noise.Throttled == 0 && res.Noise.RunQueue < 0.4 {
		t.Errorf("got %+v, want the tick throttled", res.Noise)
	}
}
