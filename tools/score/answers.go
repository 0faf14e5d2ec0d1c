package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/rbbench/rbbench/tools/score/straight"
)

const (
	// answerRuns is how many straight runs check an answer. Each time is their
	// least, which takes out the machine's drift from frame to frame.
	answerRuns = 9
	// heavyFactor is how many times a calm pass a heavy one takes: more than
	// the least of answerRuns varies by.
	heavyFactor = 1.5
	// leastContrast is how many times a calm tick the slow one must take, for
	// the budget to be a factor of two from each.
	leastContrast = 4
	// leastLead is how many times the runner-up's excess the guilty system must
	// add, for the answer to be the same on another machine.
	leastLead = 1.5
	// startFrames are left out of the search for an onset. Caches are cold there.
	startFrames = 3
)

// checkAnswers holds each scene's stated answer against timers and perf.
func (s *scorer) checkAnswers() error {
	agreed := s.newTally("answers that timers and perf bear out", 100)
	return s.eachScene(slices.Concat(firstScenes, moreScenes, freshScenes), func(sc builtScene) error {
		t, err := sc.measure(answerRuns, least)
		if err != nil {
			return err
		}
		fmt.Printf("\n%s: %v\n  calm tick %s ms, slow tick %s ms, budget %s ms\n", sc.fullName(), sc.want, ms(t.calmTick()), ms(t.slowTick()), ms(t.budget()))
		t.printFrames(s.everyFrame, sc.want)
		fmt.Println("  timers:", t.answer())
		added := t.addedBySystem()
		printShares("timers", added, sum(added))
		wrong := t.check(sc.want)
		if onPath("perf") {
			wrong = errors.Join(wrong, sc.checkWithPerf(t))
		} else {
			s.skip("perf is not installed: run apt-get install linux-perf")
		}
		agreed.count(sc.fullName(), wrong)
		return nil
	})
}

// check says where the timers disagree with an answer.
func (t timings) check(want answer) error {
	var wrong []error
	if t.slowTick() < leastContrast*t.calmTick() {
		wrong = append(wrong, fmt.Errorf("the slow tick is under %d times a calm one, too close for a budget", leastContrast))
	}
	added := t.addedBySystem()
	if names := ranked(added); len(names) > 1 && float64(added[names[0]]) < leastLead*float64(added[names[1]]) {
		wrong = append(wrong, fmt.Errorf("%s and %s add too nearly the same for one to be the answer", names[0], names[1]))
	}
	if got := t.answer(); !want.accepts(got) {
		wrong = append(wrong, fmt.Errorf("the timers say %v", got))
	}
	return errors.Join(wrong...)
}

func (t timings) isHeavy(f straight.Frame) bool {
	return float64(passTime(f)) > heavyFactor*float64(t.calm(passTime))
}

// answer is the incident that the timers show.
func (t timings) answer() answer {
	function := ranked(t.addedBySystem())[0]
	var onsets []int // of the runs of heavy frames that break the budget
	for n := startFrames; n < len(t.straight); n++ {
		first, over := n, false
		for ; n < len(t.straight) && t.isHeavy(t.straight[n]); n++ {
			over = over || t.tick(n) > t.budget()
		}
		if over {
			onsets = append(onsets, first)
		}
	}
	switch {
	case medianOf(t.restored, passTime)-medianOf(t.straight, passTime) > t.budget()-t.calmTick():
		return afterRestore(function)
	case len(onsets) == 0:
		return answer{Frame: noFrame, Cause: "no incident"}
	case len(onsets) == 1:
		return inCode(onsets[0], function)
	}
	period := onsets[1] - onsets[0]
	for i, frame := range onsets {
		if frame != onsets[0]+i*period {
			return answer{Frame: noFrame, Cause: "several incidents", Function: fmt.Sprint("frames ", onsets)}
		}
	}
	return periodic(onsets[0], period, function)
}

// overBudget lists the ticks that break the budget.
func (t timings) overBudget() (ticks []int) {
	budget := t.budget()
	for tick := range t.straight {
		if t.tick(tick) > budget {
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

// systemsOf divides a pass's time among its zones, the rest of its step, and its save and load.
func systemsOf(f straight.Frame) map[string]time.Duration {
	systems := map[string]time.Duration{"(rest)": max(f.Step-sum(f.Systems), 0), "save": f.Save, "load": f.Load}
	maps.Copy(systems, f.Systems)
	return systems
}

// addedBySystem is what each system takes beyond its calm time, over the ticks that break the budget.
func (t timings) addedBySystem() map[string]time.Duration {
	added, calm := map[string]time.Duration{"(rest)": 0}, map[string]time.Duration{}
	for _, name := range t.systemNames() {
		calm[name] = t.calm(func(f straight.Frame) time.Duration { return systemsOf(f)[name] })
	}
	for _, tick := range t.overBudget() {
		for _, f := range t.passesOf(tick) {
			for name, spent := range systemsOf(f) {
				added[name] += spent - calm[name]
			}
		}
	}
	return added
}

func (t timings) systemNames() []string {
	all := map[string]time.Duration{}
	for _, f := range slices.Concat(t.straight, t.restored) {
		maps.Copy(all, systemsOf(f))
	}
	return slices.Sorted(maps.Keys(all))
}

// printFrames prints the frames around the onset and a sample of the others, or all.
func (t timings) printFrames(all bool, want answer) {
	const around, sampleEvery = 3, 20
	names := slices.DeleteFunc(t.systemNames(), func(name string) bool { return name == "load" })
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	defer w.Flush()
	fmt.Fprint(w, "frame\t")
	for _, name := range names {
		fmt.Fprint(w, name, "\t")
	}
	fmt.Fprintln(w, "pass\tload\tpass after load\ttick, ms\t")
	for n, f := range t.straight {
		if !all && n%sampleEvery != 0 && (n < want.Frame-around || n > want.lastAccepted()+around) {
			continue
		}
		fmt.Fprint(w, n, "\t")
		for _, name := range names {
			fmt.Fprint(w, ms(systemsOf(f)[name]), "\t")
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t\n", ms(passTime(f)), ms(t.restored[n].Load), ms(passTime(t.restored[n])), ms(t.tick(n)))
	}
}

func printShares(source string, added map[string]time.Duration, total time.Duration) {
	const shown = 4
	names := ranked(added)
	for _, name := range names[:min(len(names), shown)] {
		fmt.Printf("  %s: %3.0f%% of the excess is in %s\n", source, 100*float64(added[name])/float64(total), name)
	}
}

// ranked lists the names, the one with most time first.
func ranked(times map[string]time.Duration) []string {
	return slices.SortedFunc(maps.Keys(times), func(a, b string) int { return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b)) })
}

func sum(times map[string]time.Duration) (total time.Duration) {
	for _, t := range times {
		total += t
	}
	return total
}

func ms(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()*1e3) }
