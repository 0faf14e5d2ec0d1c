package native

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// firstError takes a library as far as a save and a bad load.
func firstError(path string) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%v", value)
		}
	}()
	w, err := Open(path)
	if err != nil {
		return err
	}
	g, err := w.New(must(w.Setup(1)))
	if err != nil {
		return err
	}
	return g.Load(g.Save(nil)[1:])
}

func checkError(t *testing.T, path, want string) {
	t.Helper()
	if err := firstError(path); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestBadTables(t *testing.T) {
	for edit, want := range map[string]string{
		"":                                    "wrong size",
		"return NULL":                         "libfixture.so: rbbench_entry returned NULL",
		"game.version = (rbbench_version){0}": "set version to RBBENCH_VERSION",
		"game.version.abi = 2":                "built for ABI 2, but this rbbench knows ABI 1",
		"CONTROLS, controls[1].kind = 0":      "controls[1]: kind is 0",
		"CONTROLS, controls[2].type = 9":      "controls[2]: type is 9",
		"game.controls = controls":            "control_count is 0",
		"game.version.game_size += 8, table.newer = 1": "sets a field from a newer rbbench.h",
		"game.step = NULL":                    "libfixture.so: step is NULL",
		"game.save = NULL":                    "save is NULL",
		"game.load = NULL":                    "load is NULL",
		"game.players = -1":                   "players is 4294967295",
		"game.input_size = 5000":              "input_size is 5000",
		"game.rate = 0.5":                     "rate is 0.5: want ticks a second from 1 to 10000",
		`game.players_param = "size"`:         `players_param is "size": want the name of one of params`,
		`PARAMS, game.players_param = "mode"`: "give that param no choices",
		`PARAMS, game.players_param = "size", game.players = 2`: "its default_value is 3 and players is 2",
		"game.task_count = 2":           "task_count is 2, but tasks is NULL",
		"game.parts = parts":            "parts is set, but part_count is 0",
		"PARAMS, game.param_count = -1": "at most 4096",
		"PARAMS, params[1].name = NULL": "params[1] has no name",
		"TASKS, tasks[2].name = NULL":   "tasks[2] has no name",
		"TASKS, tasks[0].count = NULL":  `task "fill" needs either run, or both`,
		"TASKS, tasks[0].chunks = -1":   `task "fill": chunks is`,
		"TASKS, tasks[1].when = 3":      `task "sum": when is 3`,
		"PARTS, parts[0].name = NULL":   "parts[0] has no name",
		"PARTS, parts[1].load = NULL":   `part "sparks" needs save and load`,
		"SLOTS, game.checksum = NULL":   "all of save_slot, load_slot and checksum",
		"game.create = refuse":          "create failed: no such level",
		"game.save = fail":              "save returned RBBENCH_FAILED",
		"game.save = huge":              "at most 1 GiB",
		"game.save = greedy":            "got the room it asked for",
	} {
		t.Run(edit, func(t *testing.T) { checkError(t, edited(t, edit), want) })
	}
}

func TestBadFiles(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this test edits ELF files")
	}
	source := write(t, "calls.c", "int absent(void); int f(void) { return absent(); }")
	needed := library(t, write(t, "needed.c", "int absent(void) { return 0; }"))
	elf := string(must(os.ReadFile(needed)))
	object := filepath.Join(t.TempDir(), "object.so")
	tool(t, ".", "cc", "-c", "-o", object, source)
	machO := "\xcf\xfa\xed\xfe\x0c\x00\x00\x01\x00\x00\x00\x00\x06" + strings.Repeat("\x00", 19)
	for path, want := range map[string]string{
		"missing.so":                                       "missing.so: no such file",
		t.TempDir():                                        "is a folder",
		write(t, "empty.so", ""):                           "not a shared library",
		write(t, "text.so", "INPUT(libgame.so)"):           "not a shared library",
		write(t, "cut.so", elf[:len(elf)/3]):               "damaged",
		write(t, "game.dylib", machO):                      "built for macOS",
		write(t, "riscv.so", elf[:18]+"\xf3\x00"+elf[20:]): "built for the EM_RISCV architecture",
		object:             "link it with -shared",
		needed:             `exports no rbbench_entry and is no libretro core: define it after including rbbench.h, which gives it extern "C"`,
		library(t, source): "undefined symbol: absent",
		library(t, source, "-L"+filepath.Dir(needed), "-lfixture"): "it needs libfixture.so",
	} {
		checkError(t, path, want)
	}
}
