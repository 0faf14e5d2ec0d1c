package store

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rbbench/rbbench/internal/store/swap"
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

func soakOf(workload string) files {
	top := files{soakFile: `{"format":1,"shards":[{}],"workload":"` + workload + `"}`, "report.html": workload}
	return with(top, under("failures/crash-1", with(resultOf(workload), files{"report.html": workload})))
}

func under(folder string, content files) files {
	moved := files{}
	for name, text := range content {
		moved[folder+"/"+name] = text
	}
	return moved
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
	s, err := Prepare(dir, Run)
	check(t, err)
	t.Cleanup(s.Discard)
	fill(t, s.Dir(), content)
	return s
}

func commit(s *Stage) error {
	defer s.Discard()
	return s.commit()
}

func listFiles(dir string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

func read(t *testing.T, dir string) files {
	t.Helper()
	names, err := listFiles(dir)
	check(t, err)
	got := files{}
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(dir, name))
		check(t, err)
		got[name] = string(text)
	}
	return got
}

func expect(t *testing.T, dir string, want files) {
	t.Helper()
	got := read(t, dir)
	maps.DeleteFunc(got, func(name, _ string) bool { return isManifest(name) })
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
		"manifest lost": func() { check(t, os.Remove(swap.ListFile)) },
		"cut short":     func() { check(t, os.Truncate(resultFile, 9)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			own := files{"notes.txt": "mine", "src/main.go": "mine"}
			fill(t, ".", own)
			check(t, commit(stage(t, ".", resultOf("a"))))
			own["profiles/mine.pprof"] = "mine"
			fill(t, ".", own)
			harm()
			check(t, commit(stage(t, ".", resultOf("b"))))
			expect(t, ".", with(own, resultOf("b")))
		})
	}
}

func TestOnlyAFinishedResultReplacesOne(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	check(t, commit(stage(t, dir, resultOf("a"))))
	stage(t, dir, resultOf("b")).Discard()
	refused(t, commit(stage(t, dir, files{"ticks.csv": "c"})), "unfinished")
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
		_, err := Prepare(dir, Run)
		refused(t, err, "is not from an rbbench result")
		expect(t, dir, own)
	}

	dir := t.TempDir()
	check(t, commit(stage(t, dir, resultOf("a"))))
	late, own := stage(t, dir, with(resultOf("b"), files{"extra.txt": "b"})), files{"extra.txt": "mine"}
	fill(t, dir, own)
	refused(t, commit(late), "extra.txt is not from an rbbench result")
	expect(t, dir, with(resultOf("a"), own))

	fill(t, dir, files{resultFile: `{"mine": true}`})
	_, err := Prepare(dir, Run)
	refused(t, err, "result.json is not from an rbbench result")
}

func TestManifestCannotReachOutside(t *testing.T) {
	parent := t.TempDir()
	fill(t, parent, files{"keep": "mine", "out/" + swap.ListFile: `["../keep", "."]`})
	check(t, commit(stage(t, filepath.Join(parent, "out"), resultOf("a"))))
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
		_, err := Prepare(path, Run)
		refused(t, err, want)
	}
	expect(t, dir, files{"file": "mine"})
}

// Each of these folders has a result, and a trace.json that is the user's.
func TestAResultDoesNotOwnEveryNameOfItsKind(t *testing.T) {
	verification := files{resultFile: `{"format":1,"verdict":"pass","workload":"a","verification":{}}`, "straight.csv": "a"}
	for name, c := range map[string]struct {
		earlier  files
		manifest files
	}{
		"after a verification":    {verification, nil},
		"whose manifest is lost":  {verification, files{swap.ListFile: ""}},
		"of the first release":    {verification, files{swap.ListFile: `["result.json", "straight.csv"]`}},
		"after a run without one": {resultOf("a"), nil},
		"in place of a run's":     {with(resultOf("a"), files{"trace.json": "a"}), nil},
	} {
		t.Run(name, func(t *testing.T) {
			dir, own := t.TempDir(), files{"trace.json": "mine"}
			check(t, commit(stage(t, dir, c.earlier)))
			fill(t, dir, with(own, c.manifest))
			_, err := Prepare(dir, Run)
			refused(t, err, "trace.json is not from an rbbench result")
			refused(t, CheckReport(dir, Run), "trace.json is not as rbbench wrote it")

			// What has no use for the name leaves the file alone.
			check(t, CheckReport(dir, Verification))
			s, err := Prepare(dir, Verification)
			check(t, err)
			fill(t, s.Dir(), verification)
			check(t, commit(s))
			expect(t, dir, with(verification, own))
		})
	}
}

func TestWithoutHashesOnlyWhatTheSummaryShowsIsOwned(t *testing.T) {
	for name, content := range map[string]files{
		"trace.json":   {swap.ListFile: `["result.json", "trace.json"]`}, // the result was cleared away
		GameOutputFile: resultOf("a"),
		ModelFile:      resultOf("a"),
	} {
		dir := t.TempDir()
		fill(t, dir, with(content, files{name: "mine"}))
		_, err := Prepare(dir, Run)
		refused(t, err, name+" is not from an rbbench result")
	}
	dir := t.TempDir()
	fill(t, dir, files{
		resultFile:     `{"format":1,"verdict":"pass","workload":"a","game_output":"game-output.txt","settings":{"source":"a.toml"}}`,
		GameOutputFile: "a", ModelFile: "a",
	})
	check(t, commit(stage(t, dir, resultOf("b"))))
	expect(t, dir, resultOf("b"))
}

func TestAResultCopiedOverAnotherIsReplaced(t *testing.T) {
	dir := t.TempDir()
	check(t, commit(stage(t, dir, resultOf("a"))))
	fill(t, dir, resultOf("b"))
	check(t, commit(stage(t, dir, resultOf("c"))))
	expect(t, dir, resultOf("c"))
}

func TestEveryClashIsNamedAtOnce(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, files{"ticks.csv": "mine", "summary.md": "mine"})
	_, err := Prepare(dir, Run)
	refused(t, err, "ticks.csv is not from")
	refused(t, err, "the same goes for summary.md")
	if os.Symlink(t.TempDir(), filepath.Join(dir, "a")) == nil { // Windows may refuse
		_, err = Prepare(dir, Run, "a")
		refused(t, err, "a is a link")
	}
}

func TestWhatIsWrittenLaterStillBelongsToTheResult(t *testing.T) {
	dir := t.TempDir()
	s, err := Prepare(dir, Soak)
	check(t, err)
	fill(t, s.Dir(), soakOf("a"))
	check(t, commit(s))
	failure := filepath.Join(dir, "failures", "crash-1")
	for _, folder := range []string{dir, failure} {
		check(t, swap.WriteListed(folder, swap.Bytes("report.html", []byte("again"))))
	}
	_, err = Profiles{failure, PausedDir}.Write("tick-3-cpu", []byte("profile"))
	check(t, err)
	check(t, WriteTrend(dir, []byte("page"), []byte("picture")))
	trend := files{TrendPage: read(t, dir)[TrendPage], trendPicture: "picture"}

	check(t, commit(stage(t, dir, resultOf("b"))))
	expect(t, dir, with(resultOf("b"), trend))
}

func TestATrendReplacesOnlyItsOwnFiles(t *testing.T) {
	for _, name := range []string{TrendPage, trendPicture} {
		dir := t.TempDir()
		check(t, WriteTrend(dir, []byte(`<meta name="generator" content="rbbench trend">`), []byte("picture")))
		check(t, CheckTrend(dir))
		fill(t, dir, files{name: read(t, dir)[name] + "my note"})
		refused(t, CheckTrend(dir), name+" is not from an rbbench trend")
	}
}

func TestAResultThatItsFolderCannotTakeIsKeptBesideIt(t *testing.T) {
	dir, own := t.TempDir(), files{"ticks.csv": "mine"}
	s := stage(t, dir, resultOf("a"))
	fill(t, dir, own)
	kept, err := s.Publish(true)
	s.Discard()
	refused(t, err, "ticks.csv is not from an rbbench result")
	refused(t, err, "kept in "+kept)
	expect(t, dir, with(own, under(besideDir, resultOf("a"))))
}

func TestRunsThatFinishTogetherLeaveOneWholeResult(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for _, s := range []*Stage{stage(t, dir, resultOf("a")), stage(t, dir, resultOf("b")), stage(t, dir, resultOf("c"))} {
		runs.Go(func() {
			if err := commit(s); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	var last result.Result
	check(t, json.Unmarshal(swap.ReadSmall(os.DirFS(dir), resultFile), &last))
	expect(t, dir, resultOf(last.Workload))
}
