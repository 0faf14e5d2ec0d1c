package replay

// history is a recorder's two rings.
type history struct {
	stride int
	passes []byte
	count  int // of the passes added

	snapshots []Snapshot
	taken     int
}

// forget leaves the bytes alone, as a clip may be being written from them.
func (h *history) forget() { h.count, h.taken = 0, 0 }

func (h *history) pass(n int) storedPass {
	return h.passes[n%(len(h.passes)/h.stride)*h.stride:][:h.stride]
}

func (h *history) addPass() storedPass {
	h.count++
	return h.lastPass()
}

func (h *history) lastPass() storedPass { return h.pass(h.count - 1) }

func (h *history) oldestPass() storedPass { return h.pass(max(0, h.count-len(h.passes)/h.stride)) }

// appendPasses appends those that the ring holds, oldest first.
func (h *history) appendPasses(dst []byte) []byte {
	end := h.count % (len(h.passes) / h.stride) * h.stride
	if h.count >= len(h.passes)/h.stride {
		dst = append(dst, h.passes[end:]...)
	}
	return append(dst, h.passes[:end]...)
}

func (h *history) addSnapshot(frame int, parts [][]byte) {
	s := &h.snapshots[h.taken%len(h.snapshots)]
	if len(s.Parts) != len(parts) {
		s.Parts = make([][]byte, len(parts))
	}
	for i, part := range parts {
		s.Parts[i] = append(s.Parts[i][:0], part...)
	}
	s.Frame = frame
	h.taken++
}

// held returns the snapshots, in no order.
func (h *history) held() []Snapshot { return h.snapshots[:min(h.taken, len(h.snapshots))] }
