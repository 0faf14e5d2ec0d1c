package cli

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"testing/fstest"
)

func TestGoRunIsPrintedAsItCanBeTyped(t *testing.T) {
	top := t.TempDir()
	if err := os.CopyFS(top, fstest.MapFS{"here/main.go": {}, "here/main_test.go": {}, "here/cmd/main.go": {}, "here/cmd/more.go": {}}); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(top, "here"))
	local, listed := debug.BuildInfo{Path: "tug/cmd"}, debug.BuildInfo{Path: "command-line-arguments"}
	for _, c := range []struct {
		info       debug.BuildInfo
		file, want string
	}{
		{local, top + "/here/main.go", "go run ."},
		{local, top + "/here/cmd/main.go", "go run ./cmd"},
		{local, top + "/other/main.go", "go run ../other"},
		{local, "tug/cmd/main.go", "go run tug/cmd"},
		{listed, top + "/here/main.go", "go run main.go"},
		{listed, top + "/here/cmd/main.go", "go run ./cmd"},
		{debug.BuildInfo{Settings: []debug.BuildSetting{{Key: "-tags", Value: "a,b"}}}, top + "/here/main.go", "go run -tags a,b ."},
		{debug.BuildInfo{Path: "x.org/tug", Main: debug.Module{Version: "v1.0.0", Sum: "h1:"}}, top + "/cache/main.go", "go run x.org/tug@v1.0.0"},
	} {
		if got := strings.Join(goRun(&c.info, filepath.FromSlash(c.file)), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.file, got, c.want)
		}
	}
}
