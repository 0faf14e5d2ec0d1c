package link

const (
	// Two clocks may disagree by slack nanoseconds for their steps, and by one part in
	// drift of the time since they were compared.
	slack, drift = 2_000, 100
	// A clock that disagrees by more in so many exchanges in a row has another unit, or
	// coarse steps. One that was only set, as after a suspend, disagrees once.
	mostMisses = 8
)

// Clock turns a program's times into this process's. Each exchange bounds the offset
// between them: the work began after the request was sent, and ended before the
// reply came.
type Clock struct {
	least, most int64 // the offset
	compared    int64 // when, or 0
	misses      int
}

// Observe takes in an exchange. began and ended are the program's times.
func (c *Clock) Observe(sent, began, ended, received int64) error {
	least, most := sent-began, received-ended
	gap := max(least, c.least) - min(most, c.most)
	switch {
	case c.compared != 0 && gap <= 0:
		least, most, c.misses = max(least, c.least), min(most, c.most), 0
	case c.compared != 0 && gap > slack+(received-c.compared)/drift:
		c.misses++
	}
	c.least, c.most, c.compared = least, most, received
	if c.misses >= mostMisses {
		return Violation("its times do not keep pace with the system's: want nanoseconds, on a monotonic clock that steps by 1 µs or less")
	}
	return nil
}

// Local is a time of the program's on this process's clock.
func (c *Clock) Local(time int64) int64 { return time + c.least + (c.most-c.least)/2 }
