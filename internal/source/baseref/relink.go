package baseref

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
)

// links are the folders that a go.mod or go.work names, as go mod edit and
// go work edit print them.
type links struct {
	Use     []struct{ DiskPath string }
	Replace []struct {
		Old, New struct{ Path, Version string }
	}
}

// relink mends the paths that moving to the worktree breaks, in the go.mod of
// module and in any workspace. It returns the value for GOWORK.
func (j *job) relink(ctx context.Context, module string) (string, error) {
	work, origin, err := j.workspace(ctx, module)
	if err != nil {
		return "", err
	}
	if work == "" {
		return "off", j.relinkModule(ctx, filepath.Join(j.tree, module))
	}
	used, err := j.relinkFile(ctx, "work", work, origin)
	if err != nil {
		return "", err
	}
	for _, dir := range used {
		if _, ours := within(j.tree, dir); ours {
			if err := j.relinkModule(ctx, dir); err != nil {
				return "", err
			}
		}
	}
	return work, nil
}

// workspace returns a go.work that may be edited, or nothing, and the user's
// folder from which its paths count.
func (j *job) workspace(ctx context.Context, module string) (work, origin string, err error) {
	own, err := goTool(ctx, j.cwd, nil, "env", "GOWORK")
	own = strings.TrimSpace(own)
	if err != nil || own == "off" {
		return "", "", err
	}
	if own != "" {
		if own, err = realPath(own); err != nil {
			return "", "", err
		}
		if there, inside := j.counterpart(own); inside && exists(there) {
			return there, filepath.Dir(own), nil
		}
		if !tracks(ctx, j.root, own) {
			work = filepath.Join(j.temp, "go.work")
			_ = copyFile(own+".sum", work+".sum") // most workspaces need none
			return work, filepath.Dir(own), copyFile(own, work)
		}
	}
	for dir := module; ; dir = filepath.Dir(dir) {
		work = filepath.Join(j.tree, dir, "go.work")
		if exists(work) {
			return work, filepath.Join(j.root, dir), nil
		} else if dir == "." {
			return "", "", nil
		}
	}
}

func (j *job) relinkModule(ctx context.Context, dir string) error {
	name, _ := within(j.tree, dir)
	_, err := j.relinkFile(ctx, "mod", filepath.Join(dir, "go.mod"), filepath.Join(j.root, name))
	return err
}

// relinkFile edits a go.mod or go.work whose paths count from origin, and
// returns the modules that it uses.
func (j *job) relinkFile(ctx context.Context, kind, file, origin string) (used []string, err error) {
	dir, env := filepath.Dir(file), []string{"GOWORK=off"}
	if exists(filepath.Join(dir, "vendor", "modules.txt")) {
		return nil, nil // it holds the replacements, and must match the file
	}
	if resolved, _ := realPath(file); !strings.HasPrefix(resolved, j.temp) {
		return nil, nil // a link to a file of the user's
	}
	text, err := goTool(ctx, dir, env, kind, "edit", "-json", file)
	if err != nil {
		return nil, err
	}
	var l links
	if err := json.Unmarshal([]byte(text), &l); err != nil {
		return nil, err
	}

	var edits []string
	for _, use := range l.Use {
		target := j.target(ctx, origin, use.DiskPath)
		if !exists(filepath.Join(target, "go.mod")) { // newer than the base
			edits = append(edits, "-dropuse="+use.DiskPath)
			continue
		}
		used = append(used, target)
		if target != filepath.Join(dir, use.DiskPath) {
			edits = append(edits, "-dropuse="+use.DiskPath, "-use="+target)
		}
	}
	for _, r := range l.Replace {
		if r.New.Version != "" {
			continue // not a folder
		}
		if target := j.target(ctx, origin, r.New.Path); target != filepath.Join(dir, r.New.Path) {
			edits = append(edits, "-replace="+strings.TrimSuffix(r.Old.Path+"@"+r.Old.Version, "@")+"="+target)
		}
	}
	if len(edits) > 0 {
		_, err = goTool(ctx, dir, env, append(append([]string{kind, "edit"}, edits...), file)...)
	}
	return used, err
}

// target returns the folder in which the base finds the module that the user
// has at path. What git does not track has one version, which the builds share.
func (j *job) target(ctx context.Context, origin, path string) string {
	path = under(origin, path)
	if resolved, err := realPath(path); err == nil {
		path = resolved
	}
	if there, inside := j.counterpart(path); inside && (exists(there) || tracks(ctx, j.root, path)) {
		return there
	}
	j.notice("the repository does not track %s, so both builds use it as it is now", path)
	return path
}
