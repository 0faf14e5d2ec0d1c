//go:build !linux && !windows

package sampler

import "errors"

func threadID() int { return 0 }

func executableOf(process) string { return "" }

func openMemory(process) (memory, error) { return nil, errors.New("that takes Linux or Windows") }

func executableRegions(process) []*region { return nil }
