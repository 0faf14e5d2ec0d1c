package replay

import (
	"encoding/binary"
	"math"
)

const (
	padSize        = 8
	padButtonsSize = 2
)

// pad is the built-in controller. Sticks run from -1 to 1, right and up being
// positive, and the trigger from 0 to 1.
type pad struct {
	buttons                          uint16
	stickX, stickY, cStickX, cStickY float32
	trigger                          float32
}

func (p pad) put(dst []byte) {
	binary.LittleEndian.PutUint16(dst, p.buttons)
	dst[2] = quantize(p.stickX, -1, math.MaxInt8)
	dst[3] = quantize(p.stickY, -1, math.MaxInt8)
	dst[4] = quantize(p.cStickX, -1, math.MaxInt8)
	dst[5] = quantize(p.cStickY, -1, math.MaxInt8)
	dst[6] = quantize(p.trigger, 0, math.MaxUint8)
	dst[7] = 0
}

// quantize clamps first, since converting a NaN or an out-of-range float to
// an integer differs between processors, and inputs must not.
func quantize(v float32, lowest, scale float64) byte {
	if math.IsNaN(float64(v)) {
		return 0
	}
	return byte(int(math.Round(min(max(float64(v), lowest), 1) * scale)))
}
