package sampler

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/superpause/internal/blame"
	"github.com/rbbench/rbbench/superpause/internal/jit"
	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// namer fills a profile's tables of mappings, locations and functions.
type namer struct {
	profile   *profile.Profile
	space     *addressSpace
	mappings  map[*region]*profile.Mapping
	locations map[uint64]*profile.Location
	functions map[symbols.Frame]*profile.Function
	// between holds the calls that left no frame, by their caller and their callee.
	between map[[2]uint64][]*profile.Location
	reached map[uint64]map[uint64]bool // by each call, the starts of functions
	game    *region                    // nil if no library has an entry point
	entry   uint64                     // the offset of rbbench_entry in it, or 0 in a libretro core
}

func newNamer(p *profile.Profile, space *addressSpace) *namer {
	n := &namer{
		profile: p, space: space, mappings: map[*region]*profile.Mapping{}, locations: map[uint64]*profile.Location{},
		functions: map[symbols.Frame]*profile.Function{}, between: map[[2]uint64][]*profile.Location{}, reached: map[uint64]map[uint64]bool{},
	}
	if space.process != self {
		n.game = space.mainRegion()
	}
	for _, r := range space.regions {
		if r.file == nil || r.system || n.entry != 0 || space.process != self {
			continue
		}
		if offset, ok := r.file.Exported("rbbench_entry"); ok && r.holdsOffset(offset) {
			n.game, n.entry = r, offset
		} else if offset, ok := r.file.Exported("retro_run"); ok && r.holdsOffset(offset) {
			n.game = r
		}
	}
	return n
}

// gameLabels say which library is the game's, and where its source is.
func (n *namer) gameLabels() map[string][]string {
	if n.space.process != self {
		return n.programLabels()
	}
	if n.game == nil {
		return nil
	}
	labels := map[string][]string{blame.LibraryLabel: {n.game.path}}
	if n.entry != 0 {
		if frames := n.game.file.Lookup(n.entry); frames[len(frames)-1].File != "" {
			labels[blame.EntryLabel] = []string{path.Clean(frames[len(frames)-1].File)}
		} else if crates := n.game.file.Crates(); crates != nil {
			labels[blame.CratesLabel] = []string{strings.Join(crates, " ")}
		}
	}
	return labels
}

// learn notes which functions each call reaches in a stack. An address of 0 is the
// harness.
func (n *namer) learn(addresses []uint64) {
	for i, caller := range addresses[1:] {
		if n.reached[caller] == nil {
			n.reached[caller] = map[uint64]bool{}
		}
		start, _ := n.space.function(addresses[i])
		n.reached[caller][start] = true
	}
}

// stack names some addresses, innermost first, and the calls between them that left
// no frame.
func (n *namer) stack(addresses []uint64) (stack []*profile.Location) {
	for i, address := range addresses {
		if i > 0 {
			stack = append(stack, n.frameless(address, addresses[i-1])...)
		}
		if address != 0 {
			stack = append(stack, n.location(address))
		}
	}
	return stack
}

// frameless names the calls between two frames, innermost first.
func (n *namer) frameless(caller, callee uint64) []*profile.Location {
	start, _ := n.space.function(callee)
	key := [2]uint64{caller, start}
	locations, known := n.between[key]
	if known || !unwinds || n.space.process != self && (caller == 0 || start == 0 || n.space.find(caller).system) {
		return locations
	}
	route := n.space.route(caller, callee)
	// Inside a dependency, a call through a pointer mostly stays there.
	if route == nil && n.game != nil && (caller == 0 || n.space.find(caller) == n.game) {
		route = n.space.routeByPointer(n.game, callee, n.reached[caller])
	}
	// The pieces of one function jump to each other too.
	inner := outermost(n.location(callee))
	for i, j := range slices.Backward(route) {
		// The C library has many copies of a function such as memcpy, under other names.
		if r := n.space.find(j.to); j.imported != "" && r.system && j.imported != inner {
			l := &profile.Location{Mapping: n.mapping(r), Address: j.to}
			l.Line = []profile.Line{{Function: n.function(symbols.Frame{Function: j.imported, Symbol: j.imported})}}
			locations, inner = append(locations, n.add(l)), j.imported
		}
		if i == 0 || n.space.find(j.from).system {
			continue
		}
		if l := n.location(j.from); outermost(l) != inner {
			locations, inner = append(locations, l), outermost(l)
		}
	}
	n.between[key] = locations
	return locations
}

// outermost names the function that the others at a location are inlined into.
func outermost(l *profile.Location) string { return l.Line[len(l.Line)-1].Function.Name }

func (n *namer) add(l *profile.Location) *profile.Location {
	n.profile.Location = append(n.profile.Location, l)
	l.ID = uint64(len(n.profile.Location))
	return l
}

func (n *namer) location(address uint64) *profile.Location {
	if l := n.locations[address]; l != nil {
		return l
	}
	r := n.space.find(address)
	if r.path == generated && !n.space.compiled.Empty() { // a stub that the map leaves out
		r = compiledRegions[jit.Runtime]
	}
	l := &profile.Location{Mapping: n.mapping(r), Address: address}
	var frames []symbols.Frame
	switch f, offset := n.space.compiled.Pinned(address); {
	case f != nil:
		frames = f.Frames(offset)
	case r.file == nil:
		frames = []symbols.Frame{{Function: filepath.Base(r.path), Symbol: r.path}}
	case r.system: // its DWARF is large, and its lines are of no use
		frames = []symbols.Frame{r.file.Function(r.fileOffset(address))}
	default:
		frames = r.file.Lookup(r.fileOffset(address))
	}
	for _, frame := range frames {
		l.Line = append(l.Line, profile.Line{Function: n.function(frame), Line: int64(frame.Line)})
	}
	if frames[len(frames)-1].Symbol == "" && !r.system && (n.game == nil || r == n.game) && n.space.compiled.Empty() {
		hint := filepath.Base(r.path) + " is stripped, so its functions are named by their offsets: " +
			"for names and lines, build it with -g (in Cargo, debug = true) and do not strip it, or put its debug file beside it"
		if runtime.GOOS == "windows" {
			hint += "; with MSVC, use /Zi and /DEBUG, and keep the PDB of the same build beside it"
		}
		if !slices.Contains(n.profile.Comments, hint) {
			n.profile.Comments = append(n.profile.Comments, hint)
		}
	}
	n.locations[address] = n.add(l)
	return l
}

func (n *namer) mapping(r *region) *profile.Mapping {
	m := n.mappings[r]
	if m == nil {
		// The flags keep pprof from naming it again, by whatever file is there then.
		m = &profile.Mapping{
			ID: uint64(len(n.mappings) + 1), Start: r.start, Limit: r.end, Offset: r.offset, File: r.path,
			HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true,
		}
		if r.file != nil {
			m.BuildID = r.file.BuildID()
		}
		// pprof takes the first mapping for the program.
		at := 0
		if r.system {
			at = len(n.mappings)
		}
		n.mappings[r], n.profile.Mapping = m, slices.Insert(n.profile.Mapping, at, m)
	}
	return m
}

func (n *namer) function(frame symbols.Frame) *profile.Function {
	frame.Line = 0
	f := n.functions[frame]
	if f == nil {
		f = &profile.Function{ID: uint64(len(n.functions) + 1), Name: frame.Function, SystemName: frame.Symbol, Filename: frame.File, StartLine: int64(frame.Start)}
		n.functions[frame], n.profile.Function = f, append(n.profile.Function, f)
	}
	return f
}
