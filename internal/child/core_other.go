//go:build !linux

package child

func moveToCore(int) {}
