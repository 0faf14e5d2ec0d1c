package server

import (
	"bytes"
	"runtime"
	"runtime/pprof"

	"github.com/google/pprof/profile"
)

// everyAllocation is the profiler of protocol.EveryAllocation. A sampled heap
// profile would miss the few small objects that break a budget of 0.
type everyAllocation struct{}

func (everyAllocation) Start() (stop func() ([]byte, error), err error) {
	// The runtime scales all its records by the current rate, so that must be the
	// same at both readings.
	runtime.MemProfileRate = 1
	before, err := readAllocations()
	if err != nil {
		return nil, err
	}
	return func() ([]byte, error) {
		after, err := readAllocations()
		if err != nil {
			return nil, err
		}
		return difference(after, before)
	}, nil
}

// readAllocations leaves the profile unparsed, since to record the parser's
// allocations one by one would take long.
func readAllocations() ([]byte, error) {
	runtime.GC() // publishes the records
	var out bytes.Buffer
	err := pprof.Lookup("allocs").WriteTo(&out, 0)
	return out.Bytes(), err
}

func difference(after, before []byte) ([]byte, error) {
	runtime.MemProfileRate = 0
	var both []*profile.Profile
	for _, data := range [][]byte{after, before} {
		p, err := profile.ParseData(data)
		if err != nil {
			return nil, err
		}
		both = append(both, p)
	}
	both[1].Scale(-1)
	p, err := profile.Merge(both)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = p.Write(&out)
	return out.Bytes(), err
}
