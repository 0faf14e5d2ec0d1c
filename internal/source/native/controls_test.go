package native

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
)

func TestControls(t *testing.T) {
	want := []game.Control{
		{Name: "jump", Kind: game.Button, Bit: 3, Menu: true},
		{Name: "weapon", Kind: game.Choice, Bit: 4, Bits: 2, Min: 1, Choices: []string{"fist", "bow"}},
		{Name: "run", Kind: game.Axis, Byte: 2, Type: game.Int16, Min: -100, Max: 100},
		{Name: "aim", Kind: game.Range, Byte: 4, Type: game.Float32, Max: 0.5},
	}
	if w := must(Open(edited(t, "CONTROLS"))); !reflect.DeepEqual(w.Controls, want) || w.Bot != nil {
		t.Errorf("the controls are %+v, want %+v and no bot", w.Controls, want)
	}
}

func TestControlConstantsMatchTheHeader(t *testing.T) {
	source := "#include \"rbbench.h\"\n"
	assert := func(value int, word string) {
		source += fmt.Sprintf("_Static_assert(RBBENCH_%s == %d, %[1]q);\n", strings.ToUpper(word), value)
	}
	for i, kind := range controlKinds[1:] {
		assert(i+1, string(kind))
	}
	for i, number := range numberTypes[1:] {
		assert(i+1, string(number))
	}
	tool(t, ".", "cc", include, "-fsyntax-only", write(t, "constants.c", source))
}

func TestBotGetsItsTurnAndContext(t *testing.T) {
	w := must(Open(edited(t, "game.bot = bot, game.create = create")))
	g, input := must(w.New(must(w.Setup(1)))), []byte{0, 0, 100, 0, 0, 0, 0, 0}
	w.Bot(g, game.Turn{Frame: -3, Player: 1, Random: 5 << 56, Input: input})
	const turnSize = 40
	if want := byte(100 - 3 + 10 + 5 + len(input) + turnSize + 1); input[2] != want || strings.Contains(notes(g), "strayed") {
		t.Errorf("the bot gave %d, want %d; the game noted %q", input[2], want, notes(g))
	}
}
