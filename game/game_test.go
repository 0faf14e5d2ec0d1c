package game

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func step(*Frame)            {}
func save(dst []byte) []byte { return dst }
func load([]byte) error      { return nil }

func TestSetup(t *testing.T) {
	w := Workload{Name: "g", Players: 3, Params: []Param{
		{Name: "size", Default: "5", Min: 1, Max: 9},
		{Name: "mode", Default: "on", Choices: []string{"on", "off"}},
		{Name: "title", Default: "x"},
	}}
	s, err := w.Setup(7, Setting{"size", "2"}, Setting{"SIZE", "+09"}, Setting{"mode", "OFF"})
	want := []Setting{{"size", "9"}, {"mode", "off"}, {"title", "x"}}
	if err != nil || !slices.Equal(s.Settings, want) || s.Seed != 7 || s.Players != 3 || s.Int("size") != 9 || s.Get("none") != "" {
		t.Fatalf("got %+v, %v", s, err)
	}
	for setting, text := range map[Setting]string{
		{"size", "0"}: "from 1 to 9", {"size", "10"}: "from 1 to 9", {"size", "1.5"}: `size is "1.5"`,
		{"mode", "up"}: "one of on, off", {"sise", "1"}: "one of size, mode, title",
	} {
		_, err := w.Setup(0, setting)
		wantError(t, err, text)
	}
	_, err = Workload{Name: "g"}.Setup(0, Setting{"a", "b"})
	wantError(t, err, "g has no parameters")
	_, err = Workload{Name: "g", Params: []Param{{Name: "size", Min: 1, Max: 9}}}.Setup(0)
	wantError(t, err, "bad default: size")
}

func TestCheck(t *testing.T) {
	part := Part{Name: "p", Save: save, Load: load}
	withTask := func(task Task) Spec { return Spec{Tasks: []Task{task}, Save: save, Load: load} }
	withParts := func(parts ...Part) Spec { return Spec{Step: step, Parts: parts} }
	for text, spec := range map[string]Spec{
		"simulates nothing":      {Save: save, Load: load},
		"cannot be restored":     {Step: step, Save: save},
		"LoadSlot and Checksum":  {Step: step, SaveSlot: func(int) {}, LoadSlot: func(int) error { return nil }},
		`"a" needs one of`:       withTask(Task{Name: "a"}),
		`"b" needs one of`:       withTask(Task{Name: "b", Run: step, Split: &Split{}}),
		"needs Len and Run":      withTask(Task{Name: "a", Split: &Split{}}),
		"has When 3":             withTask(Task{Name: "a", Run: step, When: 3}),
		"part 1 has no name":     withParts(part, Part{}),
		`are named "p"`:          withParts(part, part),
		"needs Save and Load":    withParts(Part{Name: "p", Save: save}),
		"every part is cosmetic": withParts(Part{Name: "p", Cosmetic: true, Save: save, Load: load}),
	} {
		_, err := New(spec)
		wantError(t, err, text)
	}
}

func TestComposedStepOrder(t *testing.T) {
	var ran string
	task := func(name string, when When, after ...string) Task {
		return Task{Name: name, When: when, After: after, Run: func(*Frame) { ran += name }}
	}
	g, err := New(Spec{Save: save, Load: load, Tasks: []Task{
		task("c", OnConfirm), task("b", EveryPass, "a"), task("r", RenderOnly), task("a", EveryPass),
	}})
	if err != nil {
		t.Fatal(err)
	}
	for want, pass := range map[string]Pass{
		"abr": {}, "ab": {Resimulating: true}, "abrc": {Confirmed: true}, "abc": {Resimulating: true, Confirmed: true},
	} {
		ran = ""
		g.Step(pass.Frame())
		if ran != want {
			t.Errorf("ran %q, want %q", ran, want)
		}
	}
}

func TestComposedSaveAndLoad(t *testing.T) {
	state, fixed := []string{"one", "", "three"}, ""
	spec := Spec{Step: step, FixUp: func() { fixed = strings.Join(state, ",") }}
	for i, name := range []string{"a", "b", "c"} {
		spec.Parts = append(spec.Parts, Part{
			Name: name,
			Save: func(dst []byte) []byte { return append(dst, state[i]...) },
			Load: func(src []byte) error {
				state[i] = string(src)
				if state[i] == "bad" {
					return errors.New("refused")
				}
				return nil
			},
		})
	}
	g, err := New(spec)
	if err != nil {
		t.Fatal(err)
	}
	snapshot, kept := strings.CutPrefix(string(g.Save([]byte("head"))), "head")
	clear(state)
	if err := g.Load([]byte(snapshot)); err != nil || !kept || fixed != "one,,three" {
		t.Fatalf("restored %q, %v; kept dst: %v", fixed, err, kept)
	}
	for n := range len(snapshot) {
		wantError(t, g.Load([]byte(snapshot[:n])), "ends inside part")
	}
	state[1] = "bad"
	wantError(t, g.Load(g.Save(nil)), `part "b": refused`)
}

type able struct{}

func (able) Step(*Frame)            {}
func (able) Save(dst []byte) []byte { return dst }
func (able) Load([]byte) error      { return nil }
func (able) Tasks() []Task          { return make([]Task, 2) }
func (able) Parts() []Part          { return make([]Part, 3) }
func (able) FixUp()                 {}
func (able) SaveSlot(int)           {}
func (able) LoadSlot(int) error     { return nil }
func (able) Checksum() uint64       { return 9 }

func TestSpecOfFindsMethods(t *testing.T) {
	s := SpecOf(able{})
	if len(s.Tasks) != 2 || len(s.Parts) != 3 || s.FixUp == nil || s.SaveSlot == nil || s.LoadSlot == nil || s.Checksum() != 9 {
		t.Errorf("got %+v", s)
	}
}

func TestSplitCoversItsRangeOnce(t *testing.T) {
	for n := range 40 {
		for chunks := range 12 {
			next := 0
			task := Task{Split: &Split{Chunks: chunks, Len: func() int { return n }, Run: func(_ *Frame, lo, hi int) {
				if lo != next || hi <= lo {
					t.Fatalf("%d in %d chunks: got [%d, %d) after %d", n, chunks, lo, hi, next)
				}
				next = hi
			}}}
			for chunk := range task.Chunks() {
				task.RunChunk(nil, chunk)
			}
			if next != n {
				t.Fatalf("%d in %d chunks: stopped at %d", n, chunks, next)
			}
		}
	}
}

func TestPad(t *testing.T) {
	pad := Pad{A | Left | Start, -128, 127, -1, 2, 255}
	b := pad.Bytes()
	if b != [PadSize]byte{0x01, 0x11, 0x80, 0x7f, 0xff, 2, 0xff, 0} {
		t.Errorf("bytes are %x", b)
	}
	pass := Pass{InputSize: PadSize, Inputs: append(make([]byte, PadSize), b[:]...)}
	if f := pass.Frame(); f.Pad(1) != pad || f.Pad(0) != (Pad{}) {
		t.Errorf("read %+v and %+v", f.Pad(0), f.Pad(1))
	}
	short := Pass{InputSize: 1, Inputs: []byte{1, 2}}
	if got := short.Frame().Pad(0); got != (Pad{Buttons: Left}) {
		t.Errorf("a short input reads %+v", got)
	}
}
