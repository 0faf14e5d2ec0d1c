package triage

import (
	"fmt"
	"path"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
)

// mostNotices keeps the clips' notices from burying the groups.
const mostNotices = 8

// clipNotices gives each kind of notice once, with its first clip. One may say that this
// build no longer plays a clip as the player's did, which a pass would hide.
func clipNotices(clips []*played) (notices []string) {
	type kind struct {
		clip, text string
		clips      map[string]bool
	}
	var kinds []*kind
	byWords := map[string]*kind{}
	for _, c := range clips {
		for _, text := range c.res.Notices {
			words := withoutFigures(strings.NewReplacer(c.Path, "", path.Base(c.Path), "").Replace(text))
			if byWords[words] == nil {
				byWords[words] = &kind{c.Path, text, map[string]bool{}}
				kinds = append(kinds, byWords[words])
			}
			byWords[words].clips[c.Path] = true
		}
	}
	for _, k := range kinds[:min(len(kinds), mostNotices)] {
		if others := len(k.clips) - 1; others > 0 {
			k.clip += " and " + wording.Count(others, "other clip")
		}
		notices = append(notices, fmt.Sprintf("in %s, %s", k.clip, k.text))
	}
	return notices
}
