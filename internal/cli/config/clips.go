package config

import (
	"slices"

	"github.com/rbbench/rbbench/internal/plan"
)

// ForClips has the run play its inputs, a clip or a folder of them, as the player's
// machine did. What a config file says of rollbacks and lengths is meant for made-up
// matches, so it gives way. What was said with the clip in view stays: see Draft.meant.
func (d *Draft) ForClips() {
	if !d.meant["ticks"] {
		d.Ticks = 0
	}
	if !d.meant["lead_in"] {
		d.LeadIn = 0
	}
	if !d.meant["state"] {
		d.State = ""
	}
	if !d.meant["net"] {
		d.Net = nil
	}
	if !d.meant["rollback"] {
		d.Recorded = d.Net == nil
	}
	if d.Recorded && !d.meant["save"] {
		d.Saving.Strategy = plan.SaveAll
	}
	d.FromClip.Budget = !d.tickGiven
}

// Has reports whether the layer sets a key.
func (l *Layer) Has(key string) bool {
	_, has := l.places[key]
	return has
}

// Once returns one run on the top-level settings, if drafts are all of its game. A
// clip would play the same in each of them.
func (f *File) Once(drafts []Draft, flags Layer) []Draft {
	top := f.Draft("", flags)
	if slices.ContainsFunc(drafts, func(d Draft) bool { return !top.sameGame(d) }) {
		return drafts
	}
	return []Draft{top}
}
