package native

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
)

// mirrors are the Go structs by their names in Rust.
var mirrors = map[string]reflect.Type{
	"Setting": reflect.TypeFor[cSetting](), "Setup": reflect.TypeFor[cSetup](), "Frame": reflect.TypeFor[cFrame](),
	"Param": reflect.TypeFor[cParam](), "Task": reflect.TypeFor[cTask](), "Part": reflect.TypeFor[cPart](),
	"Version": reflect.TypeFor[cVersion](), "Table": reflect.TypeFor[cGame](), "Effect": reflect.TypeFor[cEffect](),
	"Event": reflect.TypeFor[cEvent](), "Log": reflect.TypeFor[cLog](), "Record": reflect.TypeFor[cRecord](),
	"Control": reflect.TypeFor[cControl](), "Turn": reflect.TypeFor[cTurn](),
}

var (
	constants = map[string]int{
		"EVERY_PASS": int(game.EveryPass), "RENDER_ONLY": int(game.RenderOnly), "ON_CONFIRM": int(game.OnConfirm),
		"BEGIN_ZONE": beginZone, "END_ZONE": endZone, "FENCEPOST": fencepost, "START_EFFECT": startEffect, "STOP_EFFECT": stopEffect,
		"OBSERVE": observe, "NO_BLOCK": noBlock, "LOG_GROWTH": logGrowth,
	}
	buttons = map[string]game.Buttons{
		"LEFT": game.Left, "RIGHT": game.Right, "DOWN": game.Down, "UP": game.Up, "Z": game.Z, "R": game.R, "L": game.L,
		"A": game.A, "B": game.B, "X": game.X, "Y": game.Y, "START": game.Start,
	}
)

// language has the formats of what a compiler is asked to confirm.
type language struct {
	assert, size, offset, constant, button string
	structName                             func(goMirror reflect.Type, rust string) string
	lacks                                  []string // of the mirrors and constants
}

func (l language) assertions() string {
	var code strings.Builder
	assert := func(want int, format string, args ...any) {
		fmt.Fprintf(&code, l.assert+"\n", fmt.Sprintf(format, args...), want)
	}
	capital := regexp.MustCompile("[A-Z]+")
	for rust, mirror := range mirrors {
		if slices.Contains(l.lacks, rust) {
			continue
		}
		name := l.structName(mirror, rust)
		assert(int(mirror.Size()), l.size, name)
		for field := range mirror.Fields() {
			if field.Name != "_" {
				assert(int(field.Offset), l.offset, name, cmp.Or(field.Tag.Get("c"), strings.ToLower(capital.ReplaceAllString(field.Name, "_$0"))))
			}
		}
	}
	for name, value := range constants {
		if !slices.Contains(l.lacks, name) {
			assert(value, l.constant, name)
		}
	}
	for name, value := range buttons {
		assert(int(value), l.button, name)
	}
	return code.String()
}

func TestHeaderMatchesGo(t *testing.T) {
	c := language{
		`_Static_assert(%[1]s == %[2]d, "%[1]s");`, "sizeof(%s)", "offsetof(%s, %s)", "RBBENCH_%s", "RBBENCH_%s",
		func(mirror reflect.Type, _ string) string { return "rbbench_" + strings.ToLower(mirror.Name()[1:]) },
		nil,
	}
	tool(t, ".", "cc", include, "-fsyntax-only", write(t, "layout.c", "#include \"rbbench.h\"\n"+c.assertions()))
}

const rustSDK = "../../../sdk/rust/src/"

func TestRustMatchesGo(t *testing.T) {
	rust := language{
		"const _: () = assert!(%s == %d);", "size_of::<%s>()", "std::mem::offset_of!(%s, r#%s)", "%s", "Pad::%s",
		func(_ reflect.Type, name string) string { return name },
		[]string{"Task", "Part", "EVERY_PASS", "RENDER_ONLY", "ON_CONFIRM"},
	}
	read := func(name string) string { return string(must(os.ReadFile(rustSDK + name))) }
	source := read("library/abi.rs") + "pub mod pad {\n" + read("pad.rs") + "}\nuse pad::Pad;\n" + rust.assertions()
	tool(t, t.TempDir(), "rustc", "--edition=2024", "--crate-type=lib", "--emit=metadata", write(t, "layout.rs", source))
}
