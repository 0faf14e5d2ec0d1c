package engine

// LiveBytes returns the live state by part, untimed. It is valid until the next call
// into the game. It is nil for a game of slots.
func (e *Engine) LiveBytes() (parts [][]byte, err error) {
	if !e.ring.hasBytes {
		return nil, nil
	}
	err = e.untimed(func() (err error) {
		parts, err = e.liveParts()
		return err
	})
	return parts, err
}

// Savers returns the game's own save of each part, or nil if it keeps its snapshots itself.
func (e *Engine) Savers() (savers []func(dst []byte) []byte) {
	if e.ring.slots {
		return nil
	}
	for _, part := range e.ring.parts {
		savers = append(savers, part.Save)
	}
	return savers
}
