package triage

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// spikes makes so many clips of a spike. Its stack and its chain meet at its function.
func spikes(n int, stack, event string, below ...string) (clips []*played) {
	in := result.Incident{Stack: strings.Fields(stack), Event: event, Cause: result.CauseCode}
	in.Function = in.Stack[len(in.Stack)-1]
	for _, function := range below {
		in.Chain = append(in.Chain, result.Link{Function: function})
	}
	for range n {
		clips = append(clips, &played{
			TriagedClip: result.TriagedClip{Function: in.Function, Time: 1},
			res:         &result.Result{Clip: &result.Clip{CameBack: new(true)}, Incidents: []result.Incident{in}},
		})
	}
	return clips
}

func crash(message string) []*played {
	return []*played{{res: &result.Result{Clip: new(result.Clip), Crash: &result.Crash{Kind: "panic", Message: message}}}}
}

func TestClipsAreGroupedByCause(t *testing.T) {
	costly := spikes(2, "step path", "")
	costly[0].Time = 100
	for name, c := range map[string]struct {
		clips [][]*played
		want  string
	}{
		"two functions of one step": {[][]*played{spikes(2, "step path", ""), spikes(3, "step wave", "")}, "3 wave, 2 path"},
		"cost before count":         {[][]*played{spikes(9, "step wave", ""), costly}, "2 path, 9 wave"},
		"an event's leaves":         {[][]*played{spikes(2, "step boom fire", "boom"), spikes(3, "step boom debris", "boom")}, "5 debris in boom"},
		"one helper of two events":  {[][]*played{spikes(3, "step boom sort", "boom"), spikes(2, "step wave sort", "wave")}, "3 sort in boom, 2 sort in wave"},
		"a caller and its callees": {
			[][]*played{spikes(3, "step boom fire", ""), spikes(1, "step boom", "", "fire"), spikes(1, "step boom", "", "debris"), spikes(3, "step boom debris", "")}, "8 boom",
		},
		"a caller's own work": {[][]*played{spikes(4, "step world", ""), spikes(3, "step world boom", "")}, "4 world, 3 boom"},
		"two causes that met once": {
			[][]*played{spikes(9, "step world path", ""), spikes(8, "step world wave", ""), spikes(1, "step world", "", "path", "wave")}, "9 path, 8 wave, 1 world",
		},
		"the whole step": {[][]*played{spikes(1, "step path", ""), spikes(2, "step", "", "path")}, "2 step, 1 path"},
		"crashes": {
			[][]*played{spikes(5, "step path", ""), crash("index out of range [4]"), crash("index out of range [70]"), crash("nil map")}, "2 panic, 1 panic, 5 path",
		},
	} {
		var got []string
		for _, g := range groupClips(slices.Concat(c.clips...)) {
			s := g.summary()
			if s.Kind == result.GroupCrash {
				s.Function = s.Cause
			}
			got = append(got, strings.TrimSuffix(fmt.Sprint(s.Count, " ", s.Function, " in ", s.Event), " in "))
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestATriagePassesOnlyIfEveryClipDoes(t *testing.T) {
	passed, failed := result.TriagedClip{Group: 1, Verdict: result.Pass}, result.TriagedClip{Group: 1, Verdict: result.Fail}
	undecided, skipped := result.TriagedClip{Group: 1, Verdict: result.Inconclusive}, result.TriagedClip{Verdict: result.Inconclusive}
	for _, c := range []struct {
		clips []result.TriagedClip
		want  result.Verdict
	}{
		{[]result.TriagedClip{passed, passed}, result.Pass},
		{[]result.TriagedClip{passed, skipped}, result.Inconclusive},
		{[]result.TriagedClip{undecided, passed}, result.Inconclusive},
		{[]result.TriagedClip{skipped, undecided, failed}, result.Fail},
	} {
		if got, reason := decide(&result.Result{Triage: &result.Triage{Clips: c.clips}}); got != c.want {
			t.Errorf("%+v gives %s (%s), want %s", c.clips, got, reason, c.want)
		}
	}
}
