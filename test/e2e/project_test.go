package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func readProject(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(inRepository(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestImportsRunDownTheArchitecture(t *testing.T) {
	const module = "github.com/rbbench/rbbench"
	rows, name := map[string]int{}, regexp.MustCompile("`([\\w/]+)`")
	for row, line := range strings.Split(readProject(t, "docs/architecture.md"), "\n") {
		if cells := strings.Split(line, "|"); len(cells) == 4 {
			for _, m := range name.FindAllStringSubmatch(cells[1], -1) {
				rows[m[1]] = row
			}
		}
	}
	folder := func(path string) string {
		path = strings.TrimPrefix(strings.TrimPrefix(path, module+"/"), "internal/")
		if rows[path] > 0 {
			return path
		}
		first, _, _ := strings.Cut(path, "/")
		return strings.Replace(first, "github.com", "rbbench", 1)
	}
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = inRepository(t, ".")
	out, err := list.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := folder(paths[0])
		if rows[from] == 0 {
			t.Errorf("docs/architecture.md lacks %s", paths[0])
		}
		for _, path := range paths[1:] {
			to, ours := folder(path), strings.HasPrefix(path, module)
			tools := rows[from] == rows["cmd"] && rows[to] == rows["cmd"]
			if ours && to != from && rows[to] <= rows[from] && !tools || from == "workloads" && ours && to != from && to != "game" {
				t.Errorf("%s imports %s", paths[0], path)
			}
			if strings.HasSuffix(paths[0], "/cli/config") && (ours && rows[to] < rows["settings"] || to == "process" || path == "os/exec") {
				t.Errorf("config imports %s, which runs games", path)
			}
			if first, _, _ := strings.Cut(path, "/"); from == "game" && strings.Contains(first, ".") {
				t.Errorf("game imports %s, which is not in the standard library", path)
			}
		}
	}
}

func TestInternalHasFewFolders(t *testing.T) {
	if folders, err := os.ReadDir(inRepository(t, "internal")); err != nil || len(folders) > 20 {
		t.Errorf("internal/ has %d folders (%v), want 20 at most: put a package under the one that uses it", len(folders), err)
	}
}

func TestTheDocsLinkToWhatExists(t *testing.T) {
	var pages []string
	err := filepath.WalkDir(inRepository(t, "docs"), func(path string, _ os.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	anchor := func(title string) string {
		return strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(title), ""), " ", "-")
	}
	for _, page := range append(pages, inRepository(t, "README.md")) {
		text, _ := os.ReadFile(page)
		for _, m := range link.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```").ReplaceAllString(string(text), ""), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			_, err := os.Stat(target)
			found := err == nil && m[2] == ""
			content, _ := os.ReadFile(target)
			for _, h := range heading.FindAllStringSubmatch(string(content), -1) {
				found = found || anchor(h[1]) == m[2]
			}
			if !found {
				t.Errorf("%s: the link %s leads nowhere", filepath.Base(page), m[0][1:])
			}
		}
	}
}
