package render

import "github.com/rbbench/rbbench/internal/wording"

// differenceTable sets a switch's values against its first. Other sweeps leave
// it without rows.
func differenceTable(v sweepView) sweepTable {
	t := sweepTable{Heading: []string{v.Name, "against " + v.Variants[0].Value, "change", "could be", "tick", "checksum"}, words: 2}
	for _, variant := range v.Variants {
		d := variant.AgainstFirst
		if d == nil {
			continue
		}
		time, verdict, checksum := "+"+wording.Duration(d.Time), "slower", "differs"
		if d.Time < 0 {
			time, verdict = "-"+wording.Duration(-d.Time), "faster"
		}
		if d.WithinNoise {
			verdict = "within the noise"
		}
		if d.SameChecksum {
			checksum = "equal"
		}
		t.Legend = "the change in the " + d.Statistic + " tick, and how far the noise could move it"
		t.Rows = append(t.Rows, []string{variant.Value, time, signedPercent(d.Change), signedPercent(d.Low) + " to " + signedPercent(d.High), verdict, checksum})
	}
	return t
}
