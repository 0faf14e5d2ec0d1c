package inert

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/source/debuginfo"
	"github.com/rbbench/rbbench/result"
)

// Arrays of records, whose padding has differed in most of them, lie among live fields.
func TestRulesCoverWhatIsInertAndNothingLive(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		var padding []bool
		var found []Finding
		arrays := 1 + r.IntN(3)
		for range arrays {
			padding = append(padding, make([]bool, r.IntN(50))...)
			stride, width := 8+r.IntN(300), 1+r.IntN(7)
			for range 4 + r.IntN(40) {
				from := len(padding) + 1
				padding = append(padding, make([]bool, stride)...)
				for at := range width {
					padding[from+at] = true
				}
				if r.IntN(20) > 0 {
					found = append(found, Finding{Span{0, from, from + width}, Padding})
				}
			}
		}
		before, after := make([]byte, len(padding)), make([]byte, len(padding))
		for at, isPadding := range padding {
			if !isPadding {
				after[at] = 1
			}
		}
		var tally Tally
		tally.Observe([][]byte{before}, [][]byte{before})
		tally.Observe([][]byte{after}, [][]byte{after})
		tally.Add(found)
		var texts []string
		for _, rule := range tally.Rules([]result.Part{{Name: "state"}}, make([]*debuginfo.Type, 1)) {
			texts = append(texts, rule.String())
		}
		rules, err := ignore.Parse(texts)
		if err != nil || len(texts) > 3*arrays {
			t.Fatalf("seed %d: %d arrays got %q: %v", seed, arrays, texts, err)
		}
		masked := rules.Mask("state", bytes.Repeat([]byte{1}, len(padding)))
		for at, isPadding := range padding {
			if !isPadding && masked[at] == 0 {
				t.Fatalf("seed %d: %q leave out the live byte %d", seed, texts, at)
			}
		}
		for _, f := range found {
			if bytes.Contains(masked[f.From:f.To], []byte{1}) {
				t.Fatalf("seed %d: %q miss %v", seed, texts, f)
			}
		}
	}
}

// Each of 20 records has a pointer, and padding that has differed in only three of them.
func TestPaddingOfAFewRecordsIsLeftOutOfAll(t *testing.T) {
	var tally Tally
	state := [][]byte{make([]byte, 20*40)}
	tally.Observe(state, state)
	for i := range 20 {
		tally.Add([]Finding{{Span{0, i*40 + 32, i*40 + 40}, Addresses}})
	}
	for _, i := range []int{1, 4, 15} {
		tally.Add([]Finding{{Span{0, i*40 + 1, i*40 + 4}, Padding}})
	}
	got := fmt.Sprint(tally.Rules([]result.Part{{Name: "state"}}, make([]*debuginfo.Type, 1)))
	if want := "[state[32:800:40:8] state[41:764:40:3]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Garbage may later change alike in both runs. The rules that a round has passed with must stand.
func TestRulesDoNotShrinkAsMoreIsSeen(t *testing.T) {
	var tally Tally
	zeros, ones := [][]byte{make([]byte, 20*40)}, [][]byte{bytes.Repeat([]byte{1}, 20*40)}
	tally.Observe(zeros, zeros)
	for i := range 20 {
		if tally.Add([]Finding{{Span{0, i * 40, i*40 + 8}, Addresses}}); i > 4 && i < 9 {
			tally.Add([]Finding{{Span{0, i*40 + 17, i*40 + 20}, Padding}})
		}
	}
	parts, types := []result.Part{{Name: "state"}}, make([]*debuginfo.Type, 1)
	before := fmt.Sprint(tally.Rules(parts, types))
	tally.Observe(ones, ones)
	if after := fmt.Sprint(tally.Rules(parts, types)); after != before {
		t.Errorf("%s became %s", before, after)
	}
}
