//go:build !linux && !windows

package sampler

import "errors"

func threadID() int { return 0 }

func openMemory() (memory, error) { return nil, errors.New("that takes Linux or Windows") }

func executableRegions() []*region { return nil }
