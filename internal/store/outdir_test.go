package store

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// files maps the names under a folder to their contents.
type files map[string]string

func summary(workload string) string {
	return `{"format":1,"verdict":"pass","workload":"` + workload + `","slowest":{"cpu_profile":"profiles/` + workload + `.pprof"}}`
}

func resultOf(workload string) files {
	return files{resultFile: summary(workload), "ticks.csv": workload, "profiles/" + workload + ".pprof": workload}
}

func with(a, b files) files {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return all
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fill(t *testing.T, dir string, content files) {
	t.Helper()
	for name, text := range content {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, []byte(text), 0o666))
	}
}

func stage(t *testing.T, dir string, content files) *Stage {
	t.Helper()
	s, err := Prepare(dir)
	check(t, err)
	t.Cleanup(s.Discard)
	fill(t, s.Dir(), content)
	return s
}

func expect(t *testing.T, dir string, want files) {
	t.Helper()
	names, err := listFiles(dir)
	check(t, err)
	got := files{}
	for _, name := range names {
		if text, _ := os.ReadFile(filepath.Join(dir, name)); name != manifestFile {
			got[name] = string(text)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestCommitReplacesOnlyTheEarlierResult(t *testing.T) {
	for name, harm := range map[string]func(){
		"whole":         func() {},
		"manifest lost": func() { check(t, os.Remove(manifestFile)) },
		"cut short":     func() { check(t, os.Truncate(resultFile, 9)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			own := files{"notes.txt": "mine", "src/main.go": "mine"}
			fill(t, ".", own)
			check(t, stage(t, ".", resultOf("a")).Commit())
			own["profiles/mine.pprof"] = "mine"
			fill(t, ".", own)
			harm()
			check(t, stage(t, ".", resultOf("b")).Commit())
			expect(t, ".", with(own, resultOf("b")))
		})
	}
}

func TestOnlyAFinishedResultReplacesOne(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	check(t, stage(t, dir, resultOf("a")).Commit())
	stage(t, dir, resultOf("b")).Discard()
	refused(t, stage(t, dir, files{"ticks.csv": "c"}).Commit(), "unfinished")
	expect(t, dir, resultOf("a"))
}

func TestDiscardRemovesTheFoldersItMade(t *testing.T) {
	parent := t.TempDir()
	stage(t, filepath.Join(parent, "a", "b"), resultOf("a")).Discard()
	if left, err := os.ReadDir(parent); err != nil || len(left) != 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestUsersFilesAreNeverOverwritten(t *testing.T) {
	for _, name := range []string{resultFile, "report.html", "profiles", "profiles/x", "ticks.png/x"} {
		dir, own := t.TempDir(), files{name: `{"mine": true}`}
		fill(t, dir, own)
		_, err := Prepare(dir)
		refused(t, err, "is not from an rbbench result")
		expect(t, dir, own)
	}

	dir := t.TempDir()
	check(t, stage(t, dir, resultOf("a")).Commit())
	late, own := stage(t, dir, with(resultOf("b"), files{"extra.txt": "b"})), files{"extra.txt": "mine"}
	fill(t, dir, own)
	refused(t, late.Commit(), "extra.txt is not from an rbbench result")
	expect(t, dir, with(resultOf("a"), own))

	fill(t, dir, files{resultFile: `{"mine": true}`})
	_, err := Prepare(dir)
	refused(t, err, "result.json is not from an rbbench result")
}

func TestManifestCannotReachOutside(t *testing.T) {
	parent := t.TempDir()
	fill(t, parent, files{"keep": "mine", "out/" + manifestFile: `["../keep", "."]`})
	check(t, stage(t, filepath.Join(parent, "out"), resultOf("a")).Commit())
	if _, err := os.Stat(filepath.Join(parent, "keep")); err != nil {
		t.Error(err)
	}
}

func TestUnwritableFolders(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, files{"file": "mine"})
	cases := map[string]string{"": "no name", filepath.Join(dir, "file"): "is a file", filepath.Join(dir, "file", "a", "b"): "is a file"}
	if runtime.GOOS == "linux" {
		cases["/proc/x"] = "/proc/x cannot be written"
	}
	if os.Geteuid() > 0 {
		locked := filepath.Join(dir, "locked")
		check(t, os.Mkdir(locked, 0o555))
		cases[locked] = "cannot be written (permission denied)"
	}
	for path, want := range cases {
		_, err := Prepare(path)
		refused(t, err, want)
	}
	expect(t, dir, files{"file": "mine"})
}

func TestOnlyDeadStagesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	dead, live := stage(t, dir, resultOf("dead")), stage(t, dir, resultOf("live"))
	check(t, dead.lock.Close()) // as the system does when a process ends
	stage(t, dir, nil).Discard()
	check(t, live.Commit())
	expect(t, dir, resultOf("live"))
}

func TestRunsThatFinishTogetherLeaveOneWholeResult(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for _, s := range []*Stage{stage(t, dir, resultOf("a")), stage(t, dir, resultOf("b")), stage(t, dir, resultOf("c"))} {
		runs.Go(func() {
			if err := s.Commit(); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	var last result.Result
	check(t, json.Unmarshal(readSummary(dir, resultFile), &last))
	expect(t, dir, resultOf(last.Workload))
}
