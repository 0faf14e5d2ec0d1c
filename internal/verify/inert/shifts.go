package inert

// fewestShifted bytes must have moved with the end of their part, to rule out chance.
const fewestShifted = 16

// shifts follows where a part differs between two runs, as its size changes.
type shifts struct {
	differed []bool // in the last pair
	// These count the bytes that differ where one did before, from the part's start and from
	// its end. In an array that grows, as many do the one as the other.
	fromStart, fromEnd int
}

func (s *shifts) observe(a, b []byte) {
	if len(a) != len(b) {
		return
	}
	differs, grown := make([]bool, len(a)), len(a)-len(s.differed)
	for at := range a {
		if differs[at] = a[at] != b[at]; !differs[at] || grown == 0 {
			continue
		}
		if at < len(s.differed) && s.differed[at] {
			s.fromStart++
		}
		if at >= grown && s.differed[at-grown] {
			s.fromEnd++
		}
	}
	s.differed = differs
}

// likely reports whether the differences keep their distance from the end, and not from the start.
func (s *shifts) likely() bool { return s.fromEnd >= fewestShifted && 2*s.fromEnd > 3*s.fromStart }
