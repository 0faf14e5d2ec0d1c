package verify

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestBytesDifferInRanges(t *testing.T) {
	got, more := diffBytes([]byte("aXaaaXaaaaXaaaaa"), []byte("aYaaaYaaaaYaaaaabb"))
	want := []result.ByteRange{
		{From: 1, To: 6, Expected: "5861616158", Actual: "5961616159"},
		{From: 10, To: 11, Expected: "58", Actual: "59"},
		{From: 16, To: 18, Actual: "6262"},
	}
	if !reflect.DeepEqual(got, want) || more != 0 {
		t.Errorf("got %+v and %d more", got, more)
	}
}

func TestFieldsAreMatchedByName(t *testing.T) {
	got, _ := new(verifier).diffFields([]byte("a = 1\nb = 2\nb = 3\ngone = 4\n"), []byte("new = 0\nb = 2\na = 1\nb = 5\n"))
	want := []result.FieldDiff{{Name: "b (2)", Expected: "3", Actual: "5"}, {Name: "gone", Expected: "4", Actual: absent}, {Name: "new", Expected: absent, Actual: "0"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestOneFlagLeadsAPictureInAnyOrder(t *testing.T) {
	const pixels = 245_753
	for _, name := range []string{"ppu.pixels[%d]", "pixel_%d"} {
		var pictures [2][]byte
		for i := range pixels {
			pictures[0], pictures[1] = fmt.Appendf(pictures[0], name+" = 0\n", i), fmt.Appendf(pictures[1], name+" = 1\n", i)
		}
		expected, actual := append(pictures[0], "apu.muted = false\n"...), append(pictures[1], "apu.muted = true\n"...)
		if name == "pixel_%d" {
			expected, actual = append([]byte("apu.muted = false\n"), pictures[0]...), append([]byte("apu.muted = true\n"), pictures[1]...)
		}
		got, more := new(verifier).diffFields(expected, actual)
		want := []result.FieldDiff{
			{Name: "apu.muted", Expected: "false", Actual: "true"},
			{Name: fmt.Sprintf(name, 0), Expected: "0", Actual: "1", Count: pixels, Pattern: strings.Replace(name, "%d", "*", 1)},
		}
		if !reflect.DeepEqual(got, want) || more != pixels-1 {
			t.Errorf("got %+v and %d more", got, more)
		}
	}
}

func TestWhatDifferedBeforeTheFrameLeads(t *testing.T) {
	all := []result.FieldDiff{{Name: "score"}}
	for i := range bulk {
		all = append(all, result.FieldDiff{Name: fmt.Sprintf("screen[%d][0]", i), Before: true})
	}
	for i := range 20 {
		all = append(all, result.FieldDiff{Name: fmt.Sprintf("box2d[%d].x", i)}, result.FieldDiff{Name: fmt.Sprintf("box2d[%d].sleep", i), Before: true})
	}
	rows, _ := rankFields(all)
	var got []string
	for _, row := range rows {
		got = append(got, cmp.Or(row.Pattern, row.Name))
	}
	if want := []string{"box2d[*].sleep", "score", "box2d[*].x", "screen[*][*]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOneByteLeadsAPictureAndPadding(t *testing.T) {
	const flag, padded, structs, stride = 400_000, 410_005, 50, 296
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		a, b := make([]byte, 450_000), make([]byte, 450_000)
		for at := 0; at < 300_000; at += 1 + random.IntN(1<<(seed%10)) {
			b[at] = 1
		}
		for i := range structs {
			b[padded+i*stride] = 0x7f
		}
		b[flag] = 1
		got, more := diffBytes(a, b)
		total := 0
		for _, r := range got {
			total += max(r.Count, 1)
		}
		if got[0] != (result.ByteRange{From: flag, To: flag + 1, Expected: "00", Actual: "01"}) || total != len(got)+more ||
			!slices.ContainsFunc(got, func(r result.ByteRange) bool { return r.From == padded && r.Count == structs && r.Stride == stride }) {
			t.Errorf("seed %d: got %+v and %d more", seed, got, more)
		}
	}
}
