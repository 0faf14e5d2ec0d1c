package result

import (
	"fmt"
	"regexp"
)

// Triage is a folder of clips, each played by itself. A result that has one holds no
// ticks: its groups' folders do.
type Triage struct {
	// Groups are the game's faults first, by their cost.
	Groups []ClipGroup `json:"groups"`
	// Clips are all that the folder has, in order of their paths.
	Clips   []TriagedClip `json:"clips"`
	Elapsed int64         `json:"elapsed_ns"`
}

// GroupKind is what the clips of a group have in common.
type GroupKind string

// The kinds of group.
const (
	GroupCrash      GroupKind = "crash"
	GroupDesync     GroupKind = "desync"      // the game desyncs here
	GroupSpike      GroupKind = "spike"       // the clip's spike came back
	GroupBudget     GroupKind = "budget"      // something else breaks a budget
	GroupDesyncClip GroupKind = "desync-clip" // the game reported a desync, and has none here
	GroupGone       GroupKind = "gone"        // the spike did not come back
)

// ClipGroup is the clips that have one cause.
type ClipGroup struct {
	Kind GroupKind `json:"kind"`
	// Cause is a spike's cause, a crash's kind, a desync's diagnosis or a budget's name.
	Cause string `json:"cause,omitempty"`
	Phase Phase  `json:"phase,omitempty"` // only a save or a restore
	Task  string `json:"task,omitempty"`  // or the part
	// Function is the culprit, and Event as in an [Incident].
	Function string `json:"function,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Event    string `json:"event,omitempty"`

	Count   int     `json:"count"`
	Verdict Verdict `json:"verdict"` // the worst of its clips'
	// Cost is the sum of the players' slow ticks, and Worst the longest of them.
	Cost   int64       `json:"cost_ns"`
	Worst  int64       `json:"worst_ns"`
	Builds []ClipBuild `json:"builds"` // the commonest first

	// Clip is the path of the one that shows it best, and Dir its ordinary result
	// folder, such as "groups/1". That is empty if there was no time for it.
	Clip string `json:"clip"`
	Dir  string `json:"dir,omitempty"`
	// Peer is another player's clip of the same desync as Clip. If the two part, they do
	// so by Frame, and Fields are those that differ, or else the parts.
	Peer   string   `json:"peer,omitempty"`
	Frame  *int     `json:"frame,omitempty"`
	Fields []string `json:"fields,omitempty"`
	// Reproduce is the arguments of a command that plays Clip again.
	Reproduce []string `json:"reproduce"`
}

// ClipBuild counts the clips that one build of the game wrote.
type ClipBuild struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// TriagedClip is what came of one clip.
type TriagedClip struct {
	Path string `json:"path"` // in the folder of clips
	// Group is its place in Groups, from 1. It is 0 for a clip that was skipped, and
	// Reason then says why.
	Group   int     `json:"group"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Interrupted says that it was skipped only because the triage was.
	Interrupted bool `json:"interrupted,omitempty"`
	// Peer is the path of the clip that it was compared with.
	Peer string `json:"peer,omitempty"`
	// These are as in a [Clip].
	Build    string      `json:"build,omitempty"`
	Frame    int         `json:"frame"`
	Time     int64       `json:"time_ns,omitempty"`
	Here     int64       `json:"here_ns,omitempty"`
	Shape    ExcessShape `json:"shape,omitempty"`
	Function string      `json:"function,omitempty"` // of its spike
}

var groupDir = regexp.MustCompile(`^(groups/[0-9]+)?$`)

// validate takes nil for valid.
func (t *Triage) validate() error {
	if t == nil {
		return nil
	}
	for i, g := range t.Groups {
		if !groupDir.MatchString(g.Dir) {
			return fmt.Errorf("triage: group %d cannot be in %.80q", i+1, g.Dir)
		}
	}
	for _, c := range t.Clips {
		if c.Group < 0 || c.Group > len(t.Groups) {
			return fmt.Errorf("triage: clip %.80q is in group %d, of %d", c.Path, c.Group, len(t.Groups))
		}
	}
	return nil
}
