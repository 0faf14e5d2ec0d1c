package e2e

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rbbench/rbbench/game"
)

func init() {
	register(game.Workload{
		Name: "wordy", Description: strings.Repeat("a game ", 30), Players: 2, InputSize: 2, New: newCounter,
		Params: []game.Param{
			{Name: "n", Description: strings.Repeat("how many ", 30), Default: "3", Min: 1, Max: 9},
			{Name: strings.Repeat("long", 15), Default: "scarlet", Choices: strings.Fields(
				"scarlet vermilion ochre chartreuse viridian cerulean ultramarine indigo magenta sienna umber")},
		},
	})
}

func TestListFitsATerminal(t *testing.T) {
	text := newSandbox(t).run("list").wantExit(0).stdout.String()
	for line := range strings.SplitSeq(text, "\n") {
		if utf8.RuneCountInString(line) > 80 || strings.HasSuffix(line, " ") {
			t.Errorf("a line is too long, or padded: %q", line)
		}
	}
	words := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	for _, w := range games {
		wantText(t, words(text), words(w.Description))
		for _, p := range w.Params {
			wantText(t, words(text), words("--set "+p.Name+"="+p.Default+" "+strings.Join(p.Choices, ", ")), words(p.Description))
		}
	}
	wantText(t, words(text), "--set n=3 1 to 9 how many")
}

func TestAWrongParameterGivesTheChoices(t *testing.T) {
	s := newSandbox(t)
	for _, command := range []string{"run", "gate", "verify", "soak", "hunt", "sweep"} {
		wantText(t, s.run(command+" --set inn=task").wantExit(2).stderr.String(), `"inn"`, "fault, in")
		wantText(t, s.run(command+" --set in=tusk").wantExit(2).stderr.String(), `"tusk"`, "step, task")
	}
	wantText(t, s.run("sweep --set inn=step,task").wantExit(2).stderr.String(), `"inn"`, "fault, in")
	wantText(t, s.run("sweep --set in=step,tusk").wantExit(2).stderr.String(), `"tusk"`, "step, task")
	wantText(t, s.run("sweep wordy --set n=8..10").wantExit(2).stderr.String(), `"10"`, "from 1 to 9")
	wantEmpty(t, s.dir)
}
