package blame

import (
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// Every sample of native code has StateLabel, with one of the two values. Such
// a sample is of a tick, and its stack ends short of the harness.
const (
	StateLabel = "state"
	Running    = "running"
	Waiting    = "waiting"
)

// A sample of native code whose outer calls are missing has StackLabel, with the
// value Cut.
const (
	StackLabel = "stack"
	Cut        = "cut"
)

// isCut reports whether a sample may have lost its outer calls. Go's profilers keep
// only so many.
func isCut(s *profile.Sample) bool {
	return s.HasLabel(StackLabel, Cut) || !isNative(s) && len(s.Location) >= keptFrames
}

// Unsampled begins the comment of a profile whose processor time is missing.
const Unsampled = "native code cannot be sampled here: "

// IsUnsampled reports whether p, which may be nil, has that comment.
func IsUnsampled(p *profile.Profile) bool {
	return p != nil && slices.ContainsFunc(p.Comments, func(text string) bool { return strings.HasPrefix(text, Unsampled) })
}

// SampledBy begins the comment that names the sampler of native code.
const SampledBy = "sampled by "

var offsetName = regexp.MustCompile(`\+0x[0-9a-f]+$`)

// IsOffset reports whether a function is named by its place in a stripped
// library.
func IsOffset(function string) bool { return offsetName.MatchString(function) }

func isNative(s *profile.Sample) bool {
	return s.HasLabel(StateLabel, Running) || s.HasLabel(StateLabel, Waiting)
}

// isNativeStandard reports whether a function in a library is part of the standard
// library of C, C++ or Rust.
func isNativeStandard(f *profile.Function, library string) bool {
	return symbols.IsSystem(library) || symbols.Frame{Function: f.Name, File: f.Filename, Symbol: f.SystemName}.Standard()
}
