package machine

// Memory is how much more memory this process can take under one limit.
type Memory struct {
	Free int64 `json:"free"`
	// Limit names it, as in "under ulimit -v". It is empty if none is known.
	Limit string `json:"limit"`
	// Shared says that other processes draw on the same memory.
	Shared bool `json:"shared"`
}

// Holds reports whether so many more bytes may fit.
func (m Memory) Holds(bytes int64) bool { return m.Limit == "" || bytes <= m.Free }

// FreeMemory returns the tightest limit. In doubt it errs high, so that what is
// over it surely does not fit.
func FreeMemory() Memory { return tighter(SharedMemory(), ownMemory()) }

func tighter(a, b Memory) Memory {
	if b.Limit != "" && a.Holds(b.Free) {
		return b
	}
	return a
}
