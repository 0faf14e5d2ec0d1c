package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

// maxStepSummary is the size above which GitHub drops a step's whole summary.
const maxStepSummary = 1 << 20

// tellGitHub writes the step summary and the annotations, under GitHub Actions.
// A failure here is a notice: it must not change the verdict.
func (a *App) tellGitHub(results []*result.Result, asJSON bool) {
	summary := os.Getenv("GITHUB_STEP_SUMMARY")
	if summary != "" {
		if err := appendSummary(summary, results); err != nil {
			a.progress().Notice(fmt.Sprint("GITHUB_STEP_SUMMARY was not written: ", err))
		}
	} else if os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	w := a.Stdout
	if asJSON {
		w = a.Stderr
	}
	if err := report.Annotations(w, os.Getenv("GITHUB_WORKSPACE"), results...); err != nil {
		a.progress().Notice(fmt.Sprint("the annotations were not written: ", err))
	}
}

func appendSummary(path string, results []*result.Result) (err error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	var b bytes.Buffer
	if info.Size() > 0 {
		b.WriteString("\n\n") // or the heading would join another tool's last line
	}
	if err := report.Markdown(&b, results...); err != nil {
		return err
	}
	text := b.Bytes()
	if room := maxStepSummary - info.Size(); int64(len(text)) > room {
		const note = "\nThe rest is in summary.md.\n"
		room -= int64(len(note))
		if room < 0 {
			return errors.New("it has reached GitHub's limit of 1 MiB")
		}
		text = append(text[:bytes.LastIndexByte(text[:room], '\n')+1], note...)
	}
	_, err = f.Write(text)
	return err
}
