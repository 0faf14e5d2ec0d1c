package run

import (
	"slices"
	"testing"

	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/source/debuginfo"
	"github.com/rbbench/rbbench/result"
)

func TestLargeFieldsAreSplitAndArraysFolded(t *testing.T) {
	pair := debuginfo.StructOf(8, []debuginfo.Member{{Name: "x", Type: debuginfo.Bytes(4)}, {Name: "y", Offset: 4, Type: debuginfo.Bytes(4)}})
	unit := debuginfo.StructOf(100, []debuginfo.Member{{Name: "at", Type: pair}, {Name: "path", Offset: 12, Type: debuginfo.ArrayOf(pair, 11)}})
	state := debuginfo.StructOf(3008, []debuginfo.Member{
		{Name: "camera", Type: pair},
		{Name: "units", Offset: 8, Type: debuginfo.ArrayOf(unit, 10)},
		{Name: "tiles", Offset: 1008, Type: debuginfo.ArrayOf(debuginfo.ArrayOf(debuginfo.Bytes(2), 100), 10)},
	})
	want := []analysis.NamedField{
		{Name: "tiles", Stretch: result.Stretch{From: 1008, Length: 2000}},
		{Name: "units[*].path", Stretch: result.Stretch{From: 20, Length: 88, Stride: 100, Count: 10}},
		{Name: "units[*].at", Stretch: result.Stretch{From: 8, Length: 8, Stride: 100, Count: 10}},
		{Name: "camera", Stretch: result.Stretch{Length: 8}},
	}
	if got := fieldsOf(state); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlySnapshotsThatCostSomethingAreSurveyed(t *testing.T) {
	for name, change := range map[string]func(*result.Result){
		"":       func(*result.Result) {},
		"slots":  func(r *result.Result) { r.Abilities = []string{"slots"} },
		"small":  func(r *result.Result) { r.SnapshotBytes.Max = 100 },
		"quick":  func(r *result.Result) { r.Save.Mean = 9 },
		"coarse": func(r *result.Result) { r.ClockStep = 1e6 },
	} {
		r := &result.Result{Ticks: 1, Tick: result.Stats{Mean: 1000}, Save: result.Stats{Mean: 100}, SnapshotBytes: result.Stats{Max: 1 << 20}}
		if change(r); worthSurveying(r) != (name == "") {
			t.Errorf("%q: got %t", name, worthSurveying(r))
		}
	}
}
