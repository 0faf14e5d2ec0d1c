package store

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
)

// The files and folders of a result that stages write as they go.
const (
	PlansFile    = "plans.bin"
	TimingsFile  = "timings.bin"
	ModelFile    = "stored-model.toml"
	StraightFile = "straight.csv"
	DesyncDir    = "desync"
	ProfilesDir  = "profiles" // of the run itself
	PausedDir    = "paused"   // the profiles that pause took later
)

// Profiles is a folder for profiles, in the result folder Dir.
type Profiles struct{ Dir, Folder string }

// Write stores a profile, unless it is nil, and returns its path in the result.
func (p Profiles) Write(name string, profile []byte) (string, error) {
	if profile == nil {
		return "", nil
	}
	if err := os.MkdirAll(filepath.Join(p.Dir, p.Folder), 0o777); err != nil {
		return "", err
	}
	name = path.Join(p.Folder, name+".pb.gz")
	return name, os.WriteFile(filepath.Join(p.Dir, name), profile, 0o666)
}

// forgetPauses removes the profiles that pause left in dir, for when another
// result has taken the place of theirs.
func forgetPauses(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	if info, err := root.Lstat(PausedDir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := fs.ReadDir(root.FS(), PausedDir)
	for _, e := range entries {
		if e.Type().IsRegular() && pausedProfile.MatchString(e.Name()) {
			_ = root.Remove(filepath.Join(PausedDir, e.Name())) // no reason to lose the new result
		}
	}
	_ = root.Remove(PausedDir) // fails, as it should, if the user keeps files there
}

var pausedProfile = regexp.MustCompile(`^tick-\d+(-frame-\d+)?-(cpu|wall|diff|heap)\.pb\.gz$`)
