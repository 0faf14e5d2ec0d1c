// Package flame turns a stored profile into a flame graph for google/pprof's
// own viewer, small enough to embed in a page.
//
// pprof is handed a profile made here of names and values alone, so it has
// nothing to fetch and no binary to open.
package flame

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/google/pprof/profile"
)

// maxProfile is the most that a profile may hold once unpacked. One of a
// super-pause holds about a thousandth of this.
const maxProfile = 16 << 20

// ErrNoSamples is [Draw]'s error for a sound profile with nothing in it.
var ErrNoSamples = errors.New("has no samples of the game")

// Graph is one profile, ready to draw.
type Graph struct {
	// Stacks is the gzipped JSON that the viewer draws.
	Stacks []byte
	// Thinned reports whether small or very deep calls were merged.
	Thinned bool
	// Total is the sum of its values: in a difference, the gains less the losses.
	Total int64
	// Scaled reports whether the values were scaled to [Scale.Total].
	Scaled bool
	Viewer Viewer
}

// Scale says how a profile's values become a graph's.
type Scale struct {
	// Iterations divides them, if it is set.
	Iterations int
	// Total is what they should add up to, if it is set.
	Total int64
}

// leastSeen is how much of a total the samples must show, to be scaled to it.
// With less, most of the cost is out of their sight, and scaling would enlarge noise.
const leastSeen = 1.0 / 3

// Viewer is pprof's flame graph, without its menus, which need a server. It is
// the same for every graph.
type Viewer struct {
	// Script defines stackViewer(stacks, names) and the units that it writes.
	Script string
	Style  string
}

// Draw makes a graph of the profile at path in files. An error completes the
// sentence "The profile …".
func Draw(files fs.FS, path string, scale Scale) (Graph, error) {
	p, err := read(files, path)
	if err != nil {
		return Graph{}, err
	}
	calls := newTree(p)
	divisor := float64(max(scale.Iterations, 1))
	total := calls.total() / divisor
	scaled := scale.Total > 0 && total >= leastSeen*float64(scale.Total)
	if scaled {
		divisor, total = calls.total()/float64(scale.Total), float64(scale.Total)
	}
	small := calls.profile(divisor)
	if len(small.Sample) == 0 {
		return Graph{}, ErrNoSamples
	}
	stacks, viewer, err := render(small)
	if err != nil {
		return Graph{}, fmt.Errorf("could not be drawn by pprof: %w", err)
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(stacks)
	err = errors.Join(err, w.Close())
	return Graph{Stacks: packed.Bytes(), Thinned: calls.thinned, Total: int64(total), Scaled: scaled, Viewer: viewer}, err
}

func read(files fs.FS, path string) (*profile.Profile, error) {
	// Opening a pipe would never return, so look first.
	info, err := fs.Stat(files, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("is missing")
	} else if err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("is not a file inside the result folder")
	}
	file, err := files.Open(path)
	if err != nil {
		return nil, errors.New("cannot be read")
	}
	defer file.Close()

	damaged := errors.New("is damaged")
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return nil, damaged
	}
	data, err := io.ReadAll(io.LimitReader(unpacked, maxProfile+1))
	if err != nil {
		return nil, damaged
	} else if len(data) > maxProfile {
		return nil, fmt.Errorf("unpacks to over %d MiB", maxProfile>>20)
	}
	p, err := profile.ParseUncompressed(data)
	if err != nil || p.CheckValid() != nil || len(p.SampleType) == 0 {
		return nil, damaged
	}
	return p, nil
}
