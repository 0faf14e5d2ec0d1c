package result

// Input is what one player did in a frame, or in several that follow one another.
type Input struct {
	Frame int `json:"frame"`
	// LastFrame is set if the input stays the same up to that frame.
	LastFrame int `json:"last_frame,omitempty"`
	Player    int `json:"player"` // from 0
	// Controls are those that are away from rest, by the names of the game's description or
	// of the built-in pad. A button has no value. Bits without a name are one entry, "bytes".
	Controls []Setting `json:"controls"`
}
