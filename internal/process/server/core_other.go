//go:build !linux

package server

func moveToCore(int) {}
