package triage

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rbbench/rbbench/internal/job"
)

// maxClips is some hours of work, and keeps result.json well within its limit.
const maxClips = 20_000

// Clips lists the clips under a folder, by their paths in it. A file is one by its
// content or by its name, so that a damaged clip is not passed over. Nor is a link to a
// folder, which is listed as one clip that cannot be played: it could lead anywhere.
func Clips(folder string) (clips []string, _ error) {
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, e fs.DirEntry, err error) error {
		switch name := strings.ToLower(filepath.Base(path)); {
		case err != nil:
			return fmt.Errorf("%s cannot be read in full: %w", folder, err)
		case path == ".":
		case strings.HasPrefix(name, ".") && e.IsDir():
			return fs.SkipDir
		case e.IsDir(), strings.HasPrefix(name, "."), strings.HasSuffix(name, ".part"): // a recorder has not finished it
		case job.HasClipName(name), job.IsClip(filepath.Join(folder, path)), job.IsFolder(filepath.Join(folder, path)):
			if clips = append(clips, path); len(clips) > maxClips {
				return fmt.Errorf("%s holds more than %d clips: name one of its subfolders, or split it", folder, maxClips)
			}
		}
		return nil
	})
	if err == nil && len(clips) == 0 {
		err = fmt.Errorf("%s holds no clip: name a folder of the .rbclip files that a recorder wrote, or one recording", folder)
	}
	return clips, err
}
