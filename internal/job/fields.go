package job

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/source/debuginfo"
	"github.com/rbbench/rbbench/internal/source/memory"
	"github.com/rbbench/rbbench/internal/wording"
)

// SavedPart is a part of a snapshot, and how many bytes it has.
type SavedPart struct {
	Name string
	Size int
}

// PartTypes gives the layout of each of a snapshot's parts, or nil where that is not known.
// It follows --snapshot-type, and else takes a struct that alone has the part's size. The
// error is for a notice: it says which types do not fit, and the other parts still have theirs.
func PartTypes(s settings.Run, parts ...SavedPart) ([]*debuginfo.Type, error) {
	file, err := OpenDebugInfo(s)
	if err != nil {
		if len(s.SnapshotTypes) == 0 {
			err = nil
		}
		return make([]*debuginfo.Type, len(parts)), flagError(err)
	}
	defer file.Close()
	types, err := namedTypes(file, s.SnapshotTypes, parts)
	for i, part := range parts {
		switch inMemory := s.Snapshot == settings.SnapshotMemory; {
		case inMemory && part.Name == memory.GlobalsPart && types[i] == nil:
			types[i] = globalsType(file, s.Source.Name(), part.Size)
		case !inMemory && len(s.SnapshotTypes) == 0:
			types[i] = file.Guess(part.Size)
		}
	}
	return types, flagError(err)
}

// noteSnapshotTypes says if --snapshot-type does not fit the first frame's snapshot. The
// types are otherwise read only for a desync or for advice.
func (j Job) noteSnapshotTypes(ctx context.Context) {
	if len(j.Settings.SnapshotTypes) == 0 {
		return
	}
	var parts []SavedPart
	err := j.onOneThread(plan.Straight(j.Match.Inputs, 1)).With(ctx, func(p *process.Session) error {
		reply, err := p.Trace(ctx, protocol.Trace{To: 1, Serial: true, Probe: &engine.Probe{State: true, NoDump: true}})
		if err == nil {
			for i, saved := range reply.Inspection.Parts {
				parts = append(parts, SavedPart{p.Layout.Parts[i].Name, len(saved)})
			}
		}
		return err
	})
	if err != nil {
		return // the match will fail too, and say why
	}
	if _, err := PartTypes(j.Settings, parts...); err != nil {
		j.Notes.Notice(err.Error())
	}
}

// globalsType is a struct of a library's variables, as --snapshot memory packs them.
func globalsType(file *debuginfo.File, library string, size int) *debuginfo.Type {
	ranges, err := memory.Ranges(library)
	if err != nil {
		return nil
	}
	var members []debuginfo.Member
	variables, start := file.Variables(), 0
	for _, r := range ranges {
		for _, v := range variables {
			if !v.ThreadLocal && v.Address >= r.Address && v.Address-r.Address < r.Size {
				members = append(members, debuginfo.Member{Name: v.Name, Offset: start + int(v.Address-r.Address), Type: v.Layout()})
			}
		}
		start += int(r.Size)
	}
	return debuginfo.StructOf(size, members)
}

func flagError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--snapshot-type: %w", err)
}

// namedTypes gives a type without a part's name to every part that it fits.
func namedTypes(file *debuginfo.File, rules []string, parts []SavedPart) (types []*debuginfo.Type, first error) {
	if len(parts) == 0 && len(rules) > 0 {
		return nil, errors.New("the game keeps its own snapshots in slots, so there are no bytes to name: give it a dump")
	}
	types = make([]*debuginfo.Type, len(parts))
	var names []string
	for _, part := range parts {
		names = append(names, part.Name)
	}
	for _, rule := range rules {
		of, name, forOne := strings.Cut(rule, "=")
		if !forOne {
			name = rule
		}
		var failure error
		if of = strings.TrimSpace(of); forOne && !slices.Contains(names, of) {
			failure = fmt.Errorf("the game has no part %q: %s", of, wording.Hint(of, names))
		}
		used := false
		for i, part := range parts {
			if forOne && part.Name != of || !forOne && types[i] != nil {
				continue
			}
			if t, err := file.Type(strings.TrimSpace(name), part.Size); err == nil {
				types[i], used = t, true
			} else if failure == nil {
				failure = err
			}
		}
		if !used && first == nil {
			first = failure
		}
	}
	return types, first
}

// OpenDebugInfo opens the file with the game's machine code: a library, or a program's executable.
func OpenDebugInfo(s settings.Run) (*debuginfo.File, error) {
	command := source.ProgramOf(s.Source)
	switch {
	case s.Source == nil || !s.Source.Native() || source.HasJIT(s.Source):
		return nil, errors.New("only a library or a compiled program has debug information: give this game a dump to name its fields")
	case command == nil:
		return debuginfo.Open(s.Source.Name())
	}
	path := command.Args[0]
	if filepath.Base(path) != path && !filepath.IsAbs(path) {
		path = filepath.Join(command.Dir, path)
	}
	path, err := exec.LookPath(path)
	if err != nil {
		return nil, err
	}
	return debuginfo.Open(path)
}
