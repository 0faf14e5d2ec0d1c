package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestEverySpellingOfHelpAndVersion(t *testing.T) {
	for _, spellings := range [][]string{
		{"--help", "-h", "-help", "help", "help help", "help --help"},
		{"run --help", "run -h", "run -help", "help run", "run a b --help", "run --help --nonsense"},
		{"version", "--version", "-version"},
	} {
		want := printed(t, ours(), strings.Fields(spellings[0])...)
		for _, line := range spellings[1:] {
			if got := printed(t, ours(), strings.Fields(line)...); got != want || got == "" {
				t.Errorf("%q printed\n%s\nwant\n%s", line, got, want)
			}
		}
	}
}

func TestMistakesGoToStandardErrorWithTheirCure(t *testing.T) {
	for line, want := range map[string]string{
		"rnu --ticks 5":  `did you mean "run"?`,
		"rnu --help":     `did you mean "run"?`,
		"help rnu":       `did you mean "run"?`,
		"--vers":         "did you mean --version?",
		"run --nonsense": "see go run . run --help",
		"run -ticks 5":   "write --ticks",
		"pause":          "want go run . pause DIR [LIBRARY] [flags]",
		"completion ksh": `no shell "ksh"`,
	} {
		var stdout, stderr strings.Builder
		a := theirs()
		a.Stdout, a.Stderr = &stdout, &stderr
		exit := a.Run(t.Context(), strings.Fields(line))
		if exit != exitUsage || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) || strings.Count(stderr.String(), "\n") != 1 {
			t.Errorf("%q: exit %d, output %q, error %q; want an error with %q", line, exit, &stdout, &stderr, want)
		}
	}
}

func TestRunIgnoresTheProgramsOwnArgumentsAndFlags(t *testing.T) {
	args, globalFlags := os.Args, pflag.CommandLine
	t.Cleanup(func() { os.Args, pflag.CommandLine = args, globalFlags })
	os.Args = []string{"tug", "version"}
	pflag.CommandLine = pflag.NewFlagSet("tug", pflag.ContinueOnError)
	pflag.StringP("opponent", "o", "", "")

	if text := printed(t, theirs(), "run", "--help"); strings.Contains(text, "opponent") {
		t.Error(text)
	}
	if pflag.Lookup("opponent") == nil {
		t.Error("the program lost its flag")
	}
	var stdout, stderr strings.Builder
	a := theirs()
	a.Stdout, a.Stderr = &stdout, &stderr
	if exit := a.Run(t.Context(), nil); exit != exitUsage || stdout.Len() > 0 || !strings.Contains(stderr.String(), "Usage:") {
		t.Errorf("no arguments: exit %d, output %q, error %q", exit, &stdout, &stderr)
	}
}

func TestFlagsDoNotOutliveARun(t *testing.T) {
	var out strings.Builder
	a := theirs()
	a.Stdout, a.Stderr = &out, &out
	a.Run(t.Context(), []string{"list", "--json"})
	out.Reset()
	a.Run(t.Context(), []string{"list"})
	if want := printed(t, theirs(), "list"); out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
