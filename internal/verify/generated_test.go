package verify

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/rbbench/rbbench/result"
)

var (
	generatedRounds = flag.Int("rounds", 2, "how many games to make up for each kind of fault")
	generatedSeed   = flag.Uint64("seed", 1, "the seed of the first")
)

// TestGeneratedFaults plants each fault alone, each kind of inert bytes alone, and a fault
// behind inert bytes. It also leaves games correct.
func TestGeneratedFaults(t *testing.T) {
	var blueprints []*blueprint
	add := func(f fault, inert string) {
		blueprints = append(blueprints, newBlueprint(*generatedSeed+uint64(len(blueprints)), f, inert))
	}
	// A game of slots has no bytes, and rules for bytes set its own checksum aside.
	hidden := slices.DeleteFunc(slices.Clone(realFaults), func(f fault) bool {
		return f.want == result.WrongSnapshot || f.want == result.ChecksumChangesState
	})
	for round := range *generatedRounds {
		for _, f := range realFaults {
			add(f, "")
		}
		for i, kind := range inertKinds {
			add(fault{"", result.InertBytes}, kind)
			add(hidden[(round*len(inertKinds)+i)%len(hidden)], kind)
			add(fault{}, "")
		}
	}
	var faulty, right, passed int
	for _, b := range blueprints {
		synctest.Test(t, func(t *testing.T) {
			report := verifyLocally(t, b.match, b.build)
			got := diagnosisOf(report)
			if b.want == "" {
				if got != "" || len(report.Warnings) > 0 {
					t.Errorf("%v is correct, and got %q with warnings %q", b, got, report.Warnings)
				}
				return
			}
			if got == result.InertBytes && got == b.want && !cures(t, b, report.Desync.Cure) {
				got = "a cure that does not work"
			}
			if faulty++; got == b.want {
				right++
				return
			}
			if got == "" || got == result.InertBytes {
				passed++
			}
			t.Logf("%v: got %q ignoring %q, want %s", b, got, report.Ignore, b.want)
		})
	}
	t.Logf("%d of %d faults got their diagnosis, and %d would pass a gate; %d games were correct", right, faulty, passed, len(blueprints)-faulty)
	if right*100 < faulty*95 {
		t.Error("want at least 95%")
	}
}

func cures(t *testing.T, b *blueprint, cure []string) bool {
	m := b.match
	for pair := range slices.Chunk(cure, 2) {
		if list := strings.Split(pair[1], ","); pair[0] == "--skip" {
			m.skip = list
		} else {
			m.ignore = list
		}
	}
	return len(cure) > 0 && verifyLocally(t, m, b.build).Desync == nil
}
