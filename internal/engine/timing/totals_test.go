package timing

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// randomTotals makes ticks of twoTasks, with steps from nanoseconds to seconds.
func randomTotals(ticks int) (all []Totals) {
	random := rand.New(rand.NewPCG(1, 2))
	for range ticks {
		t, s := Totals{Throttled: random.Int64N(2)}, Step{}
		for range 1 + random.IntN(6) {
			length := random.Int64N(2 << random.IntN(32))
			s = Step{Restore + Phase(random.IntN(int(Phases-Restore))), random.IntN(100), s.End + length, s.SpanEnd + 2}
			sums := []Sum{{length, length}, {}}
			for i := range random.IntN(2) * 2 {
				time := random.Int64N(2*length + 1)
				sums[i] = Sum{time, random.Int64N(2) * random.Int64N(time+1)}
			}
			t.Steps, t.Sums = append(t.Steps, s), append(t.Sums, sums...)
		}
		all = append(all, t)
	}
	return all
}

// pack writes ticks with two packers. Every third is exact.
func pack(t *testing.T, ticks []Totals) string {
	t.Helper()
	path, packers := filepath.Join(t.TempDir(), "timings.bin"), []*Packer{NewPacker(), NewPacker()}
	for n := range ticks {
		packers[2*n/len(ticks)].Add(&ticks[n], n%3 == 0)
	}
	if err := WriteTotals(path, packers...); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTotalsAreExactOrWithinAnEightThousandthOfTheirTick(t *testing.T) {
	ticks, seen := randomTotals(3000), 0
	err := ReadTotals(pack(t, ticks), twoTasks, func(n int) bool { return n != 1 }, func(n int, got *Totals) {
		seen++
		want := &ticks[n]
		if !slices.Equal(got.Steps, want.Steps) || got.Throttled != want.Throttled {
			t.Fatalf("tick %d is %+v, want %+v", n, got, want)
		}
		slack := want.Steps[len(want.Steps)-1].End / 8000 * int64(min(n%3, 1))
		near := func(a, b int64) bool { return max(a-b, b-a) <= slack }
		if !slices.EqualFunc(got.Sums, want.Sums, func(a, b Sum) bool { return near(a.Time, b.Time) && near(a.OnPath, b.OnPath) }) {
			t.Fatalf("tick %d has %v, want %v within %d", n, got.Sums, want.Sums, slack)
		}
	})
	if err != nil || seen != len(ticks)-1 {
		t.Errorf("read %d ticks: %v", seen, err)
	}
}

// A file that is cut between its frames has too few ticks, which its result shows.
func TestDamagedTotalsNeverReadAsOthers(t *testing.T) {
	path := pack(t, randomTotals(4))
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	read := func(data []byte) (ticks []Totals, err error) {
		err = errors.Join(os.WriteFile(path, data, 0o600), ReadTotals(path, twoTasks, nil, func(_ int, t *Totals) {
			ticks = append(ticks, Totals{slices.Clone(t.Steps), t.Throttled, slices.Clone(t.Sums)})
		}))
		if err != nil && !strings.Contains(err.Error(), path) {
			t.Errorf("the error names no file: %v", err)
		}
		return ticks, err
	}
	want, _ := read(whole)
	for at := range whole {
		if got, err := read(whole[:at]); err == nil && len(got) == len(want) {
			t.Errorf("the first %d bytes read whole", at)
		}
		flipped := slices.Clone(whole)
		flipped[at] ^= 4
		if got, err := read(flipped); err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("a change to byte %d gave other ticks", at)
		}
	}
	if _, err := read([]byte("rbtimings 12\n")); err == nil || !strings.Contains(err.Error(), "format 12") {
		t.Errorf("got %v", err)
	}
}

func FuzzDecodeTotals(f *testing.F) {
	f.Add(new(coder).append(nil, &randomTotals(1)[0], false)[lengthBytes:])
	f.Fuzz(func(t *testing.T, record []byte) {
		var totals Totals
		if !new(coder).decode(&totals, record, twoTasks) {
			return
		}
		var end int64
		for i, step := range totals.Steps {
			if step.Phase.Name() == "" || step.End < end || len(totals.Of(i)) != twoTasks.Width(step.Phase) {
				t.Fatalf("accepted %+v", totals)
			}
			end = step.End
		}
	})
}
