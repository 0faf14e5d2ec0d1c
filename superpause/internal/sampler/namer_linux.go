package sampler

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/superpause/internal/blame"
	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// namer fills a profile's tables of mappings, locations and functions.
type namer struct {
	profile   *profile.Profile
	space     *addressSpace
	mappings  map[*region]*profile.Mapping
	locations map[uint64]*profile.Location
	functions map[symbols.Frame]*profile.Function
}

func newNamer(p *profile.Profile, space *addressSpace) *namer {
	return &namer{p, space, map[*region]*profile.Mapping{}, map[uint64]*profile.Location{}, map[symbols.Frame]*profile.Function{}}
}

// gameLabels say which library is the game's, and where its source is.
func (n *namer) gameLabels() map[string][]string {
	labels := map[string][]string{}
	for _, r := range n.space.regions {
		if r.file == nil || r.system {
			continue
		}
		if offset, ok := r.file.Exported("rbbench_entry"); ok {
			labels[blame.LibraryLabel] = []string{r.path}
			if frames := r.file.Lookup(offset); frames[len(frames)-1].File != "" {
				labels[blame.EntryLabel] = []string{path.Clean(frames[len(frames)-1].File)}
			}
			break
		}
		if _, ok := r.file.Exported("retro_run"); ok {
			labels[blame.LibraryLabel] = []string{r.path}
		}
	}
	return labels
}

func (n *namer) location(address uint64) *profile.Location {
	if l := n.locations[address]; l != nil {
		return l
	}
	r := n.space.find(address)
	l := &profile.Location{ID: uint64(len(n.locations) + 1), Mapping: n.mapping(r), Address: address}
	var frames []symbols.Frame
	switch {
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
	if frames[len(frames)-1].Symbol == "" && !r.system {
		hint := filepath.Base(r.path) + " is stripped, so its functions are named by their offsets: " +
			"for names and lines, build it with -g (in Cargo, debug = true) and do not strip it, or put its debug file beside it"
		if !slices.Contains(n.profile.Comments, hint) {
			n.profile.Comments = append(n.profile.Comments, hint)
		}
	}
	n.locations[address], n.profile.Location = l, append(n.profile.Location, l)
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
