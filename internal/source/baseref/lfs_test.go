//go:build unix

package baseref

import (
	"os"
	"strings"
	"testing"
)

// lfsRepository enters a repository whose LFS filter is required and cannot run.
// It and its submodule each have one object of two.
func lfsRepository(t *testing.T) (top string) {
	top = emptyFolder(t)
	sh(t, `
		asset() {
			id=$(printf %064d $2); printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 5\n' $id >$1
			if [ "$3" ]; then mkdir -p $3/objects/00/00; echo "$4" >$3/objects/00/00/$id; fi
		}
		git init -q lib; git init -q repo
		echo '*.toml filter=lfs' | tee lib/.gitattributes >repo/.gitattributes
		(cd lib; asset here.toml 1; asset gone.toml 2; git add .; git commit -qm assets)
		cd repo; git submodule -q add ../lib lib; git -C lib config lfs.storage moved
		asset here.toml 3 .git/lfs game; asset gone.toml 4; asset lib/here.toml 1 .git/modules/lib/moved part
		git add .; git commit -qm assets
		printf '[filter "lfs"]\nprocess=no-such-lfs\nsmudge=no-such-lfs\nrequired=true\n' >>../config`)
	t.Setenv("GIT_LFS_SKIP_SMUDGE", "")
	t.Chdir("repo")
	return top
}

func TestLFSFilesComeFromTheCloneOrStayPointers(t *testing.T) {
	defer unchanged(t, lfsRepository(t))()
	holds := func(o Options, want string) {
		t.Helper()
		base, cleanup, err := Build(t.Context(), o)
		defer cleanup()
		if text, _ := os.ReadFile(base.Path); err != nil || !strings.HasPrefix(string(text), want) {
			t.Errorf("%+v gave %q, %v; want %q", o, text, err, want)
		}
	}
	holds(Options{Ref: "HEAD", Model: "here.toml"}, "game\n")
	holds(Options{Ref: "HEAD", Command: `cat here.toml lib/here.toml gone.toml >"$RBBENCH_BASE"`}, "game\npart\nversion https")

	for o, mentions := range map[Options]int{{Ref: "HEAD", Model: "gone.toml"}: 1, {Ref: "HEAD", Command: "false"}: 2} {
		_, _, err := Build(t.Context(), o)
		if err == nil || strings.Count(err.Error(), "git lfs fetch origin") != mentions || strings.Contains(err.Error(), "here.toml") {
			t.Errorf("%+v: got %v", o, err)
		}
	}

	t.Setenv("GIT_LFS_SKIP_SMUDGE", "1")
	holds(Options{Ref: "HEAD", Command: `cp here.toml "$RBBENCH_BASE"`}, "version https")
}
