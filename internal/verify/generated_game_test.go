package verify

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// fault is a mistake to plant, and its diagnosis.
type fault struct {
	name string
	want result.Diagnosis
}

var realFaults = []fault{
	{"unsaved generator", result.UnsavedState},
	{"forgotten field", result.UnsavedState},
	{"cache that a load clears", result.UnsavedState},
	{"unseeded generator", result.Nondeterminism},
	{"hashes a clock", result.Nondeterminism},
	{"random start", result.Nondeterminism},
	{"missing edge", result.MissingDependency},
	{"reads the camera", result.RenderOnlyState},
	{"save runs the clock on", result.SaveChangesState},
	{"save draws a number", result.SaveChangesState},
	{"checksum draws a number", result.ChecksumChangesState},
	{"short ring", result.WrongSnapshot},
	{"one buffer", result.WrongSnapshot},
	{"next slot", result.WrongSnapshot},
	{"silent when predicted", result.EffectsDiffer},
	{"silent when resimulated", result.EffectsDiffer},
	{"unsaved voice counter", result.EffectsDiffer},
}

var inertKinds = []string{"stack in the padding", "history in the padding", "garbage in the save", "malloc", "pointers", "map"}

// What play does with a field.
const (
	driven  = iota // it changes, and other fields read it
	score          // it is added to now and then, and never read
	derived        // it is overwritten from others, and never read
	roles
)

type generatedField struct {
	name            string
	at, size, role  int
	float           bool
	reads, interval int
}

// blueprint is a made-up game with a state that is laid out as C would.
type blueprint struct {
	fault
	inert string
	match
	from, target      int // the frame at which the fault begins, and the field that it hits
	dump, hash, slots bool

	fields            []generatedField
	padding, pointers []int
	size              int
	started           atomic.Uint64
}

func newBlueprint(seed uint64, f fault, inert string) *blueprint {
	r := rand.New(rand.NewPCG(seed, 19))
	b := &blueprint{fault: f, inert: inert, match: match{frames: 60 + r.IntN(40), depth: 2 + r.IntN(6), seed: seed}}
	b.from, b.dump, b.hash = r.IntN(b.frames/2), r.IntN(3) == 0, r.IntN(3) == 0 || f.want == result.ChecksumChangesState
	b.slots = f.want == result.WrongSnapshot || inert == "" && r.IntN(6) == 0
	b.hash = b.hash || b.slots
	align := func(to int) int {
		for ; b.size%to != 0; b.size++ {
			b.padding = append(b.padding, b.size)
		}
		return b.size
	}
	kinds := func(n int) (list []generatedField) {
		for range n {
			f := generatedField{size: []int{1, 2, 4, 4, 4, 8}[r.IntN(6)], role: r.IntN(roles), interval: 1 + r.IntN(9)}
			f.float = f.size >= 4 && r.IntN(2) == 0
			list = append(list, f)
		}
		return list
	}
	place := func(prefix string, list []generatedField) {
		for i, f := range list {
			f.name, f.at = fmt.Sprint(prefix, "f", i), align(f.size)
			b.fields, b.size = append(b.fields, f), f.at+f.size
		}
		b.pointers, b.size = append(b.pointers, align(8)), align(8)+8
	}
	place("", append([]generatedField{{size: 4, interval: 1}, {size: 1, interval: 2}, {size: 4, interval: 1}}, kinds(r.IntN(5))...))
	record := kinds(1 + r.IntN(7))
	for i := range r.IntN(12) {
		place(fmt.Sprintf("units[%d].", i), record)
	}
	for i := range b.fields {
		for b.fields[i].reads = r.IntN(len(b.fields)); b.fields[b.fields[i].reads].role != driven; {
			b.fields[i].reads = r.IntN(len(b.fields))
		}
	}
	for b.target = r.IntN(len(b.fields)); b.fields[b.target].role == derived; {
		b.target = r.IntN(len(b.fields))
	}
	return b
}

func (b *blueprint) String() string {
	return fmt.Sprintf("seed %d, %q behind %q from frame %d in %+v (dump %t, checksum %t, slots %t)",
		b.seed, b.name, b.inert, b.from, b.fields[b.target], b.dump, b.hash, b.slots)
}

// generatedGame is one process's instance of a blueprint.
type generatedGame struct {
	*blueprint
	state  []byte
	tally  map[uint32]uint32
	chance *rand.Rand // differs from process to process
	kept   map[int][]byte
	// These are outside the snapshot.
	frame, calls, camera, wind, cache uint64
}

func (b *blueprint) build() game.Spec {
	g := &generatedGame{blueprint: b, state: make([]byte, b.size), tally: map[uint32]uint32{}, kept: map[int][]byte{}, chance: rand.New(rand.NewPCG(b.seed, b.started.Add(1)))}
	if b.inert == "malloc" {
		g.soil(g.state, func() byte { return byte(g.chance.Uint32()) })
	}
	if b.inert == "pointers" {
		for _, at := range b.pointers {
			binary.LittleEndian.PutUint64(g.state[at:], g.address(at))
		}
		keepAlive.Store(&heldState{g.state, keepAlive.Load()})
	}
	if b.name == "random start" {
		g.add(b.target, 1+g.chance.Uint64N(100))
	}
	spec := game.Spec{Save: g.save, Load: g.load, Tasks: []game.Task{
		{Name: "wind", Run: func(f *game.Frame) { g.wind = uint64(f.Number()) + 1 }},
		{Name: "play", After: []string{"wind"}, Run: g.play},
		{Name: "camera", After: []string{"play"}, When: game.RenderOnly, Run: func(*game.Frame) { g.camera++ }},
	}}
	if b.name == "missing edge" {
		spec.Tasks[1].After = nil
	}
	if b.dump {
		spec.Dump = g.describe
	}
	if b.hash {
		spec.Checksum = g.checksum
	}
	if b.slots {
		spec.Save, spec.Load, spec.SaveSlot, spec.LoadSlot = nil, nil, g.saveSlot, g.loadSlot
	}
	return spec
}

// keepAlive holds the states with pointers, so that no two have the same address.
var keepAlive atomic.Pointer[heldState]

type heldState struct {
	state []byte
	next  *heldState
}

func (g *generatedGame) address(at int) uint64 { return uint64(uintptr(unsafe.Pointer(&g.state[at]))) }

func (g *generatedGame) soil(state []byte, garbage func() byte) {
	for _, at := range g.padding {
		state[at] = garbage()
	}
}

func (g *generatedGame) get(field int) uint64 {
	f := g.fields[field]
	var word [8]byte
	copy(word[:], g.state[f.at:f.at+f.size])
	switch bits := binary.LittleEndian.Uint64(word[:]); {
	case f.float && f.size == 4:
		return uint64(math.Float32frombits(uint32(bits)) * 3)
	case f.float:
		return uint64(math.Float64frombits(bits) * 3)
	default:
		return bits
	}
}

func (g *generatedGame) set(field int, value uint64) {
	f := g.fields[field]
	if f.float && f.size == 4 {
		value = uint64(math.Float32bits(float32(value)/3 + 0.1))
	} else if f.float {
		value = math.Float64bits(float64(value)/3 + 0.1)
	}
	copy(g.state[f.at:f.at+f.size], binary.LittleEndian.AppendUint64(nil, value))
}

func (g *generatedGame) add(field int, amount uint64) { g.set(field, g.get(field)+amount) }

func (g *generatedGame) has(name string) bool { return g.name == name && g.frame >= uint64(g.from) }

func (g *generatedGame) play(f *game.Frame) {
	g.frame, g.calls = uint64(f.Number()), g.calls+1
	pressed := uint64(f.Pad(0).Buttons)%7 + uint64(uint8(f.Pad(1).StickX))%5
	for i, field := range g.fields {
		switch value := g.get(field.reads)%11 + pressed + 1; {
		case f.Number()%field.interval != 0:
		case field.role == derived:
			g.set(i, value)
		default:
			g.add(i, value)
		}
	}
	g.misplay()
	g.sound(f)
	switch g.inert {
	case "stack in the padding":
		g.soil(g.state, func() byte { return byte(g.chance.Uint32()) })
	case "history in the padding":
		g.soil(g.state, func() byte { return byte(g.calls) })
	case "map":
		g.tally[uint32(g.frame*7%23)] += uint32(pressed)
	case "pointers":
		if binary.LittleEndian.Uint64(g.state[g.pointers[0]:]) != g.address(g.pointers[0]) {
			panic("another process's pointer")
		}
	}
}

func (g *generatedGame) misplay() {
	if g.frame%uint64(g.fields[g.target].interval) != 0 {
		return
	}
	switch {
	case g.has("unsaved generator"):
		g.add(g.target, xxh3.HashString(fmt.Sprint(g.calls))%9)
	case g.has("unseeded generator"):
		g.add(g.target, g.chance.Uint64N(9))
	case g.has("hashes a clock"):
		g.set(g.target, (g.get(g.target)*31+g.chance.Uint64())%(1<<32))
	case g.has("cache that a load clears"):
		g.add(g.target, g.cache)
	case g.has("missing edge"):
		g.add(g.target, 1+g.frame+1-g.wind)
	case g.has("reads the camera"):
		g.add(g.target, g.camera%5)
	}
	g.cache = 1
}

func (g *generatedGame) sound(f *game.Frame) {
	id := g.get(0)
	if g.has("unsaved voice counter") {
		id = g.calls
	}
	silent := g.has("silent when predicted") && !f.Confirmed() || g.has("silent when resimulated") && f.Resimulating()
	if f.Number()%8 == 0 && !silent {
		f.StartEffect(game.Effect{Name: "step", ID: id, Frames: 10})
	}
}

func (g *generatedGame) save(dst []byte) []byte {
	if g.has("save runs the clock on") {
		g.set(g.target, g.get(g.target)|3)
	} else if g.has("save draws a number") {
		g.add(g.target, 1)
	}
	return g.encode(dst)
}

func (g *generatedGame) encode(dst []byte) []byte {
	start := len(dst)
	dst = append(dst, g.state...)
	if g.inert == "garbage in the save" {
		g.soil(dst[start:], func() byte { return byte(g.chance.Uint32()) })
	}
	var keys []uint32
	for key := range g.tally {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	g.chance.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	for _, key := range keys {
		dst = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(dst, key), g.tally[key])
	}
	return dst
}

func (g *generatedGame) load(src []byte) error {
	f := g.fields[g.target]
	live := slices.Clone(g.state[f.at : f.at+f.size])
	copy(g.state, src)
	if g.name == "forgotten field" {
		copy(g.state[f.at:], live)
	}
	clear(g.tally)
	for entry := range slices.Chunk(src[g.size:], 8) {
		g.tally[binary.LittleEndian.Uint32(entry)] = binary.LittleEndian.Uint32(entry[4:])
	}
	g.cache = 0
	return nil
}

func (g *generatedGame) checksum() uint64 {
	sum := xxh3.Hash(g.encode(nil))
	if g.has("checksum draws a number") {
		g.add(g.target, 1)
	}
	return sum
}

func (g *generatedGame) describe(dst []byte) []byte {
	for i, f := range g.fields {
		dst = fmt.Appendf(dst, "%s = %d\n", f.name, g.get(i))
	}
	return dst
}

func (g *generatedGame) buffer(slot int) int {
	switch g.name {
	case "short ring":
		return slot % 2
	case "one buffer":
		return 0
	}
	return slot
}

func (g *generatedGame) saveSlot(slot int) { g.kept[g.buffer(slot)] = g.save(nil) }

func (g *generatedGame) loadSlot(slot int) error {
	if g.has("next slot") && g.kept[slot+1] != nil {
		slot++
	}
	return g.load(g.kept[g.buffer(slot)])
}
