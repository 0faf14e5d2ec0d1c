//go:build !linux

package sampler

func hasten() (stop func()) { return nil }
