package render

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// soakView is a soak as the terminal, the page and the summary word it.
type soakView struct {
	*result.Soak
	Subject, Run, Coverage string
	Found                  []failureView
	Remarks                []string
	Style                  template.CSS
}

type failureView struct {
	result.Failure
	Extent, Command string
}

// newSoakView writes commands for a shell in which the soak's folder is dir.
func newSoakView(s *result.Soak, start []string, dir string) (soakView, error) {
	if len(s.Shards) == 0 {
		return soakView{}, fmt.Errorf("the soak of %q has no shards", s.Workload)
	}
	v := soakView{Soak: s, Subject: cmp.Or(s.Scenario, s.Workload), Remarks: slices.Clone(s.Notices)}
	var (
		elapsed          int64
		timed, undecided int
		styles, depths   = map[string]int{}, map[int]int{}
	)
	for _, shard := range s.Shards {
		elapsed, timed, undecided = elapsed+shard.Elapsed, timed+shard.Timed, undecided+shard.Undecided
		for style, n := range shard.Styles {
			styles[style] += n
		}
		maps.Copy(depths, shard.Depths)
	}
	v.Run = fmt.Sprintf("soak of %s, %s, %s", v.Time(elapsed), wording.Count(s.Matches, "match"), wording.Count(s.Ticks, "tick"))
	if first := s.Shards[0]; len(s.Shards) > 1 {
		v.Run += ", " + wording.Count(len(s.Shards), "shard")
	} else if first.Count > 1 {
		v.Run += fmt.Sprintf(", shard %d/%d", first.Index, first.Count)
	}
	if s.Matches > 0 {
		var counts []string
		for _, style := range slices.Sorted(maps.Keys(styles)) {
			counts = append(counts, fmt.Sprint(styles[style], " ", style))
		}
		v.Coverage = fmt.Sprintf("inputs: %s; rollback %s; %d timed", strings.Join(counts, ", "), tickRanges(slices.Sorted(maps.Keys(depths))), timed)
	}
	if undecided > 0 {
		v.Remarks = append(v.Remarks, fmt.Sprintf("the machine was too busy to judge the times of %s", wording.Count(undecided, "match")))
	}
	if start == nil {
		start = named(s.Shards[0].Build.Program)
	}
	for _, f := range s.Failures {
		extent := fmt.Sprintf("in %d of %s; kept: seed %d, rollback %d, %s with %s", f.Count, wording.Count(s.Matches, "match"),
			f.Seed, f.Rollback, wording.Count(f.Kept.Frames, "frame"), wording.Count(f.Kept.Inputs, "input"))
		if f.Kept != f.Found {
			extent += fmt.Sprintf(", shrunk from %d with %d", f.Found.Frames, f.Found.Inputs)
		}
		v.Found = append(v.Found, failureView{f, extent, failureCommand(start, dir, f)})
	}
	return v, nil
}

// Time writes a length of time to the second.
func (soakView) Time(ns int64) string { return time.Duration(ns).Round(time.Second).String() }

func failureCommand(start []string, dir string, f result.Failure) string {
	words := slices.Clone(f.Reproduce)
	if f.Recording != "" {
		words = append(words, "--inputs", filepath.Join(dir, f.Dir, f.Recording))
	}
	// In the default folder, its result would replace the soak.
	return commandLine(runtime.GOOS, start, append(words, "-o", "rbbench-repro"))
}

// TerminalSoak writes a soak's verdict, and each failure with the command that
// shows it again.
func TerminalSoak(w io.Writer, soak *result.Soak, o TerminalOptions) error {
	v, err := newSoakView(soak, o.start(), o.Dir)
	if err != nil {
		return err
	}
	s := &screen{TerminalOptions: o, labelWidth: len("desync")}
	s.line(s.paint(bold, v.Subject), "  ", s.paint(plain, v.Run))
	s.line(s.paint(verdictColor(v.Verdict), strings.ToUpper(string(v.Verdict))), "  ", s.paint(plain, v.Reason))
	s.gap()
	for _, f := range v.Found {
		color := yellow
		if f.Fails {
			color = red
		}
		s.entry(color, string(f.Kind), f.Summary)
		s.entry(plain, "", f.Extent)
		if o.Dir != "" {
			s.entry(plain, "", filepath.Join(o.Dir, f.Dir, pageFile))
			s.entry(plain, "", f.Command)
		}
		s.gap()
	}
	if v.Coverage != "" {
		s.entry(plain, "played", v.Coverage)
	}
	for _, text := range v.Remarks {
		s.entry(yellow, "notice", text)
	}
	if o.Dir != "" {
		s.entry(plain, "report", filepath.Join(o.Dir, pageFile))
	}
	_, err = io.WriteString(w, s.text.String())
	return err
}

// WriteSoak renders s as report.html and soak.md in the folder dir, which must
// exist. The page links to the failures' folders under dir.
func WriteSoak(dir string, s *result.Soak) error {
	v, err := newSoakView(s, nil, "")
	if err != nil {
		return err
	}
	style, err := concatenate("web/page.css")
	if err != nil {
		return err
	}
	v.Style = template.CSS(style)
	var page bytes.Buffer
	t, err := template.ParseFS(web, "web/soak.html")
	if err == nil {
		err = t.Execute(&page, v)
	}
	if err != nil {
		return fmt.Errorf("rendering %s: %w", pageFile, err)
	}
	if err := os.WriteFile(filepath.Join(dir, "soak.md"), []byte(v.markdown()), 0o666); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, pageFile), page.Bytes(), 0o666)
}

func (v soakView) markdown() string {
	var d document
	d.block("## %s %s", verdictWord(v.Verdict), prose(v.Subject))
	d.block("**%s** (%s)", prose(v.Reason), prose(v.Run))
	var rows [][]string
	for _, f := range v.Found {
		rows = append(rows, []string{prose(string(f.Kind)), prose(f.Summary), prose(f.Extent), prose(f.Dir)})
	}
	d.table("| Kind | Failure | Seen | Folder |", "|---|---|---|---|", rows)
	for _, text := range v.Remarks[:min(len(v.Remarks), markdownRows)] {
		d.block("Notice: %s", prose(text))
	}
	return d.String()
}
