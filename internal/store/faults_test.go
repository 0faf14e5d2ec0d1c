package store

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rbbench/rbbench/internal/store/swap"
	"github.com/rbbench/rbbench/result"
)

// A writer stores one version of something, with some files chosen by a seed.
type writer func(t *testing.T, dir, version string, seed uint64) error

func someProfiles(version string, seed uint64) files {
	random, content := rand.New(rand.NewPCG(seed, uint64(version[0]))), files{"plans.bin": "the same in every version"}
	for range random.IntN(3) {
		content[fmt.Sprint("profiles/", random.IntN(3))] = version
	}
	return content
}

func storing(k *Kind, content func(version string, seed uint64) files, scenarios ...string) writer {
	return func(t *testing.T, dir, version string, seed uint64) error {
		s, err := Prepare(dir, k, scenarios...)
		if err != nil {
			return err
		}
		defer s.Discard()
		fill(t, s.Dir(), content(version, seed))
		if len(scenarios) > 0 {
			if err := s.WriteIndex(nil, map[string][]byte{"summary.md": []byte(version)}); err != nil {
				return err
			}
		}
		return s.commit()
	}
}

func runOf(version string, seed uint64) files {
	return with(someProfiles(version, seed), files{resultFile: summary(version), "summary.md": version, "report.html": version})
}

var writers = map[string]writer{
	"run":  storing(Run, runOf),
	"soak": storing(Soak, func(version string, _ uint64) files { return soakOf(version) }),
	"scenarios": storing(Run, func(version string, seed uint64) files {
		return with(under("a", runOf(version, seed)), under("b", runOf(version, seed+1)))
	}, "a", "b"),
	"report": func(_ *testing.T, dir, version string, _ uint64) error {
		return swap.WriteListed(dir, swap.Bytes("report.html", []byte(version)), swap.Bytes("trace.json", []byte(version)), swap.Bytes("summary.md", []byte(version)))
	},
	"library": func(_ *testing.T, dir, version string, _ uint64) error {
		return (&result.Result{Workload: version, Verdict: result.Pass}).Write(dir)
	},
	"trend": func(_ *testing.T, dir, version string, _ uint64) error {
		return WriteTrend(dir, []byte(version), []byte(version))
	},
	"reader": func(_ *testing.T, dir, _ string, _ uint64) error {
		swap.Recover(dir)
		return nil
	},
}

// failWrites makes the writes from the first to the last fail, and reports
// whether any was reached.
func failWrites(first, last int, fault func() error, work func()) (reached bool) {
	n, before := 0, swap.BeforeWrite
	defer func() { swap.BeforeWrite = before }()
	swap.BeforeWrite = func() error {
		if n++; n < first || n > last {
			return nil
		}
		reached = true
		return fault()
	}
	work()
	return reached
}

const (
	victimVariable = "RBBENCH_TEST_VICTIM"
	killedExit     = 9
)

// killAt runs a writer in a process that ends at once, with nothing cleaned up,
// before one of its writes.
func killAt(t *testing.T, step int, name, dir string, seed uint64) (reached bool) {
	victim := exec.Command(os.Args[0], "-test.run=^TestAKilledOrStarvedWriteLeavesTheOldOrTheNew$")
	victim.Env = append(os.Environ(), fmt.Sprintf("%s=%d %s %d %q", victimVariable, step, name, seed, dir))
	out, err := victim.CombinedOutput()
	if err != nil && victim.ProcessState.ExitCode() != killedExit {
		t.Fatalf("%v\n%s", err, out)
	}
	return err != nil
}

func beVictim(t *testing.T, order string) {
	var (
		step      int
		name, dir string
		seed      uint64
	)
	_, err := fmt.Sscanf(order, "%d %s %d %q", &step, &name, &seed, &dir)
	check(t, err)
	kill := func() error {
		os.Exit(killedExit)
		return nil
	}
	failWrites(step, step, kill, func() { check(t, writers[name](t, dir, "new", seed)) })
}

func visible(t *testing.T, dir string) files {
	content := read(t, dir)
	maps.DeleteFunc(content, func(name, _ string) bool {
		return strings.Contains(name, ".rbbench-stage-") || name == ".rbbench-journal"
	})
	return content
}

// wantNoMixture is what a program that knows nothing of journals can rely on: a
// file with a verdict never stands over files of another run.
func wantNoMixture(t *testing.T, got, old, fresh files) {
	for name := range got {
		if base := path.Base(name); !isSummary(name) && base != IndexFile && base != "summary.md" {
			continue
		}
		folder, _ := path.Split(name)
		holds := func(want files) bool {
			return !slices.ContainsFunc(slices.Collect(maps.Keys(with(got, want))), func(other string) bool {
				comesLater := got[other] == "" && path.Base(name) == "summary.md" && (isSummary(other) || other == IndexFile)
				return strings.HasPrefix(other, folder) && got[other] != want[other] && !comesLater
			})
		}
		if !holds(old) && !holds(fresh) {
			t.Fatalf("%s stands over a mixture: %v", name, got)
		}
	}
}

func TestAKilledOrStarvedWriteLeavesTheOldOrTheNew(t *testing.T) {
	if order := os.Getenv(victimVariable); order != "" {
		beVictim(t, order)
		return
	}
	for i, c := range [][2]string{
		{"run", "run"}, {"soak", "run"}, {"scenarios", "scenarios"}, {"run", "scenarios"}, {"scenarios", "soak"},
		{"run", "report"}, {"library", "library"}, {"trend", "trend"},
	} {
		from, to, seed := c[0], c[1], uint64(i)
		before, after := t.TempDir(), t.TempDir()
		for _, dir := range []string{before, after} {
			fill(t, dir, files{"notes.txt": "mine"})
			check(t, writers[from](t, dir, "old", seed))
		}
		check(t, writers[to](t, after, "new", seed))
		old, fresh := read(t, before), read(t, after)
		inPlace := slices.Contains([]string{"report", "library", "trend"}, to)

		starve := func(writes int) func(*testing.T, int, string) bool {
			return func(t *testing.T, step int, dir string) bool {
				var err error
				reached := failWrites(step, step+writes-1, func() error { return syscall.ENOSPC }, func() { err = writers[to](t, dir, "new", seed) })
				if err != nil && !errors.Is(err, syscall.ENOSPC) {
					t.Fatalf("step %d: %v", step, err)
				}
				if got := visible(t, dir); err == nil && !maps.Equal(got, fresh) || err != nil && writes == 1 && !maps.Equal(got, old) {
					t.Fatalf("step %d gave the error %v, and left %v", step, err, got)
				}
				return reached
			}
		}
		for name, fault := range map[string]func(t *testing.T, step int, dir string) (reached bool){
			"one write fails":     starve(1),
			"the disk stays full": starve(1 << 20),
			"killed": func(t *testing.T, step int, dir string) bool {
				reached := killAt(t, step, to, dir, seed)
				if step%3 == 0 { // and so is the first to find it
					killAt(t, 1+rand.New(rand.NewPCG(seed, uint64(step))).IntN(step), "reader", dir, seed)
				}
				return reached
			},
		} {
			t.Run(from+" to "+to+"/"+name, func(t *testing.T) {
				step := 1
				for reached := true; reached; step++ {
					dir := t.TempDir()
					fill(t, dir, old)
					reached = fault(t, step, dir)
					if !inPlace {
						wantNoMixture(t, visible(t, dir), old, fresh)
					}
					_, _ = result.LoadSummary(filepath.Join(dir, []string{".", "a"}[step%2])) // it need not find one
					if got := visible(t, dir); !maps.Equal(got, old) && !maps.Equal(got, fresh) {
						t.Fatalf("step %d left %v,\nwhich is neither %v\nnor %v", step, got, old, fresh)
					}
					check(t, writers[to](t, dir, "new", seed))
					if got := read(t, dir); !maps.Equal(got, fresh) {
						t.Fatalf("after step %d, another try left %v, want %v", step, got, fresh)
					}
				}
				if step < 6 {
					t.Errorf("only %d writes could be failed", step-2)
				}
			})
		}
	}
}

func TestUndoingSparesAFileThatTheUserWroteSince(t *testing.T) {
	own := files{"report.html": "mine", "plans.bin": "mine"}
	for step, reached := 1, true; reached; step++ {
		dir := t.TempDir()
		check(t, writers["run"](t, dir, "old", 1))
		reached = killAt(t, step, "run", dir, 1)
		fill(t, dir, own)
		swap.Recover(dir)
		if got := read(t, dir); !maps.Equal(got, with(got, own)) {
			t.Fatalf("step %d left %v", step, got)
		}
	}
}
