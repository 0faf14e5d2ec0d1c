package page

import (
	"slices"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestListingMarksHotLinesAndGaps(t *testing.T) {
	got := listLines([]result.SourceLine{
		{Line: 4, Text: "\tfor {", Share: 0.1},
		{Line: 5, Text: "\t\tstep() // \u202e\r", Share: 0.5},
		{Line: 6},
		{Line: 9, Text: "\tsum()", Share: 0.3},
	}, 10*ms)
	want := []listedLine{
		{Number: 4, Text: "for {", Cost: cost{"10%", "1 ms"}},
		{Number: 5, Text: `  step() // \u202e`, Cost: cost{"50%", "5 ms"}, Hot: true},
		{Number: 6},
		{Number: 9, Text: "sum()", Cost: cost{"30%", "3 ms"}, Hot: true, AfterGap: true},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}
