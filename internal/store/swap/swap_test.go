package swap

import (
	"os"
	"path/filepath"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOnlyDeadStagesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	dead, live := must(Open(dir)), must(Open(dir))
	defer live.Discard()
	dead.lock.Close() // as the system does when a process ends
	must(Open(dir)).Discard()
	if left := must(os.ReadDir(dir)); len(left) != 1 || left[0].Name() != filepath.Base(live.root) {
		t.Errorf("left %v, want the live stage alone", left)
	}
}

func TestAFolderIsNeverReplacedByAFile(t *testing.T) {
	dir := t.TempDir()
	if err := Write(dir, Bytes("a", []byte("old")), Bytes("b/mine", []byte("mine"))); err != nil {
		t.Fatal(err)
	}
	err := Write(dir, Bytes("a", []byte("new")), Bytes("b", nil))
	a, mine := must(os.ReadFile(filepath.Join(dir, "a"))), must(os.ReadFile(filepath.Join(dir, "b", "mine")))
	if err == nil || string(a) != "old" || string(mine) != "mine" {
		t.Errorf("got %v, with %q and %q", err, a, mine)
	}
}

func TestAJournalCannotReachOutside(t *testing.T) {
	parent := t.TempDir()
	dir, stage := filepath.Join(parent, "out"), stagePrefix+"1"
	journal := `{"stage":"` + stage + `","old":["../planted"],"new":[{"name":"../keep","hash":"` + HashBytes([]byte("mine")) + `"},{"name":"last"}]}`
	err := Write(parent, Bytes("keep", []byte("mine")), Bytes("out/"+journalFile, []byte(journal)),
		Bytes("out/"+stage+"/files/last", nil), Bytes("out/"+stage+"/old/0", nil))
	if err != nil {
		t.Fatal(err)
	}
	Recover(dir)
	if left := must(os.ReadDir(parent)); len(left) != 2 || left[0].Name() != "keep" {
		t.Errorf("the folder above holds %v", left)
	}
}
