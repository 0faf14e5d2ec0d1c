package command

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/result"
)

// unusual has no setting at its default.
func unusual() result.Settings {
	return result.Settings{
		Source: "duel", Content: "/roms/a.rom", Params: []result.Setting{{Name: "units", Value: "3"}}, Seed: 9, InputsPath: "logs/match.csv",
		Ticks: 50, Rollback: 4, Save: "speculative", Speculative: &result.Speculative{Midpoint: 2, Last: -1}, Rate: 29.97, Budget: 1_500_001,
		Workers: 3, Paced: true, Net: "rtt=80ms,loss=2%", Effects: result.EffectsConfirmed, Ignore: []string{"clock", "world[8:16]"},
		NoVerify: true, Pause: "off", Timeout: 90e9, Snapshot: "memory", SnapshotTypes: []string{"world=World"},
		StatePath: "saves/boss.bin", LeadIn: 120, Controls: []string{"aim:range@4:f32=0..1920"}, ControlsGiven: true,
	}
}

func TestEverySettingIsSpelledOut(t *testing.T) {
	irrelevant := map[string]string{
		"Players": "the game's own", "Bot": "the game's own", "InputSize": "the game's own", "FirstFrame": "the recording's own",
		"Inputs": "the end of InputsPath", "NetPreset": "the same as Net", "Resolved": "follows from Params", "WarmUp": "follows from the command and the game",
		"Command": "tested with programs", "CommandDir": "tested with programs",
		"State": "the end of StatePath or InputsPath", "StateHash": "the file's own", "StartFrame": "the recording's or the clip's own",
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[result.Settings]()) {
		changed := unusual()
		if value := reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index); value.Kind() == reflect.Bool {
			value.SetBool(!value.Bool())
		} else {
			value.SetZero()
		}
		if spelled := !slices.Equal(Gate(changed, nil), Gate(unusual(), nil)); spelled == (irrelevant[field.Name] != "") {
			t.Errorf("Settings.%s: set it in unusual and spell it out in arguments.go, or else list here why no finding depends on it", field.Name)
		}
	}
}

func TestAProgramsCommandComesLast(t *testing.T) {
	here, _ := os.Getwd()
	s := result.Settings{Source: "x.toml", Command: []string{"node", "my game.js", "--", "x.toml"}, CommandDir: here, Workers: 1}
	o := Origin{Workload: "tug", Settings: s, Build: result.Build{CommandHash: "abc"}}
	const words = ` -- node 'my game.js' -- x.toml`
	terminal, elsewhere, folder := Shell{"linux", []string{"rbbench"}, "rbbench"}, Elsewhere("linux"), " --command-dir "+quote("linux", here)
	desync := &result.Desync{Reproduce: Verify(s, nil), Recording: "in.csv"}
	const verify = "rbbench verify --no-config --seed 0 --rollback 0 --workers 1 --inputs out/in.csv -o out/reproduced"
	for _, c := range []struct {
		line Line
		want string
	}{
		{terminal.Desync(o, "out", desync), verify + words},
		{elsewhere.Desync(o, "out", desync), verify + folder + words},
		{terminal.Pause(o, "out", 3), "rbbench pause out --tick 3"},
		{elsewhere.Pause(o, ".", 3), "rbbench pause . --tick 3" + folder + words},
		{terminal.Compare(o, Comparison{Out: "o"}), "rbbench gate --base OLD_FOLDER --no-config --seed 0 --rollback 0 --workers 1 --budget off -o o" + words},
	} {
		if c.line.Text != c.want {
			t.Errorf("got  %s\nwant %s", c.line.Text, c.want)
		}
	}
}

func TestEveryConfigKeyIsSpelledOut(t *testing.T) {
	irrelevant := map[string]string{
		"compete": "measured after the verdict's figures", "incidents": "only how many are profiled", "max_time": "only how long to wait for a verdict",
		"inconclusive": "only what the lack of a finding counts as", "game_output": "only where the game's own text goes",
	}
	proof := Elsewhere("linux").Compare(Origin{Settings: unusual()}, Comparison{Threshold: new(0.07), Out: "out"})
	args := arguments(append(Verify(unusual(), []string{"fresh"}), strings.Fields(strings.ReplaceAll(proof.Text, "'", ""))...))
	for _, key := range config.Keys {
		flag := strings.ReplaceAll(key.Name, "_", "-")
		switch spelled := slices.Contains(args, "--"+flag); {
		case spelled == (irrelevant[key.Name] != ""):
			t.Errorf("key %s: spell it out in arguments.go, or else list here why no finding depends on it", key.Name)
		case spelled && key.Kind != config.KindBool:
			if err := new(config.Layer).Set(key, args.value(flag)); err != nil {
				t.Errorf("--%s %s: %v", flag, args.value(flag), err)
			}
		}
	}
	if got := args.value("threshold"); got != "7%" {
		t.Errorf("the threshold is %s", got)
	}
}

func TestArguments(t *testing.T) {
	const match = " duel --no-config --seed 9 --ticks 50 --rate 29.97 --rollback 4 --net rtt=80ms,loss=2% --workers 3" +
		" --save speculative --save-midpoint 2 --save-last off --set units=3 --control aim:range@4:f32=0..1920 --effects confirmed --ignore clock,world[8:16]" +
		" --timeout 1m30s --snapshot memory --snapshot-type world=World --lead-in 120 --content /roms/a.rom --state saves/boss.bin --inputs logs/match.csv"
	checks := []result.Check{
		{Name: "tick.max", Unit: "ns", Limit: 1_500_001}, {Name: "task.a.p99", Unit: "ns", Limit: 2500},
		{Name: "allocs.max", Unit: "count"}, {Name: "alloc_bytes.max", Unit: "bytes", Limit: 1025},
	}
	dashed := result.Settings{Source: "-duel", Rate: 60, Recorded: true, Workers: 1, Ignore: []string{"-out"}}
	for want, got := range map[string][]string{
		"verify" + match + " --skip fresh,order": Verify(unusual(), []string{"fresh", "order"}),
		"gate" + match + " --paced --no-verify --pause off --budget 1.500001ms" +
			" --limit task.a.p99=2.5us --limit allocs.max=0 --limit alloc_bytes.max=1025B": Gate(unusual(), checks),
		"gate --workload=-duel --no-config --seed 0 --rate 60 --rollback recorded --workers 1 --ignore=-out --budget off": Gate(dashed, nil),
	} {
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
		}
	}
}
