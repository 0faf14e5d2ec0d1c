package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// transcripts runs each "$ " line of a page's console blocks, and replaces what
// follows it with its standard output.
func (s shell) transcripts(page string) (string, error) {
	var b strings.Builder
	inside := false
	for line := range strings.Lines(page) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch {
		case strings.HasPrefix(line, "```"):
			inside = strings.TrimSpace(line) == "```console"
			b.WriteString(line)
		case !inside:
			b.WriteString(line)
		case isCommand:
			out, err := s.run(strings.TrimSpace(command))
			if err != nil {
				return "", err
			}
			b.WriteString(line + out)
		}
	}
	return b.String(), nil
}

var picture = regexp.MustCompile(`\((\.\./img/tutorial-(\w+)\.png)\)`)

// copyPictures fetches each img/tutorial-DIR.png that a page shows from the
// ticks.png of the result DIR.
func (s shell) copyPictures(path string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for _, m := range picture.FindAllStringSubmatch(string(page), -1) {
		png, err := os.ReadFile(filepath.Join(s.dir, m[2], "ticks.png"))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(filepath.Dir(path), m[1]), png, 0o666); err != nil {
			return err
		}
	}
	return nil
}
