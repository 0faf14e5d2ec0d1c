package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestCompletion(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("ci.toml", []byte("[[scenario]]\nname = 'calm'\n[[scenario]]\nname = 'heavy'\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	const files, folders, words = cobra.ShellCompDirectiveDefault, cobra.ShellCompDirectiveFilterDirs, cobra.ShellCompDirectiveNoFileComp
	const unfinished = words | cobra.ShellCompDirectiveNoSpace
	for line, want := range map[string]struct {
		offered   string
		directive cobra.ShellCompDirective
	}{
		"s":                                 {"save-state soak sweep", words},
		"run ":                              {"rope", words},
		"run ./":                            {"", files},
		"run rope --save-":                  {"--save-last --save-midpoint", words},
		"verify --pa":                       {"", words}, // hidden there
		"run --ticks many --save ":          {"all confirmed speculative", words},
		"sweep --save all,c":                {"all,confirmed", words},
		"run --rollback ":                   {"", words},
		"run --rollback=r":                  {"recorded", words},
		"run --set grip=firm --se":          {"--seed --set", words},
		"run --ticks 5 --ti":                {"--timeout", words},
		"help ga":                           {"gate", words},
		"run --set ":                        {"knots= grip=", unfinished},
		"run --set knots=4 --set grip=":     {"grip=firm grip=loose", words},
		"run missing --set ":                {"", words},
		"run --net ":                        {"lan wifi intercontinental", words},
		"run --net wifi,j":                  {"wifi,jitter=", unfinished},
		"gate --config ci.toml --scenario ": {"calm heavy", words},
		"verify --skip order,m":             {"order,mispredict", words},
		"run --inputs ":                     {"", files},
		"run -o ":                           {"", folders},
		"pause ":                            {"", folders},
		"pause out ":                        {"", files},
		"inspect a.csv ":                    {"", words},
		"completion f":                      {"fish", words},
	} {
		got := strings.Fields(printed(t, theirs(), strings.Split(cobra.ShellCompNoDescRequestCmd+" "+line, " ")...))
		if strings.Join(got, " ") != strings.TrimSpace(fmt.Sprintf("%s :%d", want.offered, want.directive)) {
			t.Errorf("%q: got %q, want %+v", line, got, want)
		}
	}
}
