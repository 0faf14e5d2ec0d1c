//go:build !amd64 || windows

package libretro

import "github.com/ebitengine/purego"

func frameCallbacks(environment uintptr) callbacks {
	return callbacks{
		environment: environment,
		inputState: purego.NewCallback(func(port, device, index, id uintptr) uintptr {
			if uint32(port) >= maxPorts {
				return 0
			}
			return uintptr(shared.ports[uint32(port)].read(uint32(device), uint32(index), uint32(id)))
		}),
		audioBatch: purego.NewCallback(func(_, frames uintptr) uintptr { return frames }),
		discard:    purego.NewCallback(func() uintptr { return 0 }),
	}
}
