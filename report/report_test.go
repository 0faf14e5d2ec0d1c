package report_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

func TestEveryOutputNamesTheGuiltyFunction(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../testdata/formats/1/run")); err != nil {
		t.Fatal(err)
	}
	res, err := result.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	for name, write := range map[string]func(io.Writer) error{
		"Terminal": func(w io.Writer) error { return report.Terminal(w, res) },
		"JUnit":    func(w io.Writer) error { return report.JUnit(w, res) },
		"Markdown": func(w io.Writer) error { return report.Markdown(w, res) },
		"Write": func(w io.Writer) error {
			if err := report.Write(dir, res); err != nil {
				return err
			}
			page, err := os.ReadFile(filepath.Join(dir, "report.html"))
			_, _ = w.Write(page)
			return err
		},
	} {
		var text strings.Builder
		if err := write(&text); err != nil || !strings.Contains(text.String(), "model.spikeCost") {
			t.Errorf("%s: %v\n%.2000s", name, err, &text)
		}
	}
}
