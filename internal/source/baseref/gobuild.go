package baseref

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
)

var useCommand = wording.Example(`say how to build the base, as in --base-build 'go build -o "$RBBENCH_BASE" ./cmd/bench'`)

func rebuildable(program *debug.BuildInfo) error {
	switch {
	case program != nil && program.Path == "command-line-arguments":
		return errors.New("this program was built from a list of files, as by go run main.go: name its package instead (go run .), or " + useCommand)
	case program == nil || program.Main.Path == "" || strings.HasSuffix(program.Path, ".test"):
		return errors.New("this program does not record a main package that can be built again: " + useCommand)
	}
	if _, err := exec.LookPath("go"); err != nil {
		return fmt.Errorf("go is needed to build the base: install it, or %s: %w", useCommand, err)
	}
	return nil
}

func goTool(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	out, err := run(exec.CommandContext(ctx, "go", args...), dir, env...)
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return out, nil
}

// goBuild builds program's main package in the worktree.
func (j *job) goBuild(ctx context.Context, program *debug.BuildInfo, out string) error {
	module, err := j.findModule(ctx, program.Main.Path)
	if err != nil {
		return err
	}
	work, err := j.relink(ctx, module)
	if err != nil {
		return err
	}
	pkg := filepath.Join(module, strings.TrimPrefix(program.Path, program.Main.Path))
	if !exists(filepath.Join(j.tree, pkg)) {
		return fmt.Errorf("package %s is not in that commit: choose a later one, or %s", program.Path, useCommand)
	}
	flags, env, err := j.settings(ctx, program, pkg)
	if err != nil {
		return err
	}
	// With GOTMPDIR there, a build that is killed leaves nothing elsewhere.
	env = append(env, "GOWORK="+work, "GOTMPDIR="+j.temp)
	args := slices.Concat([]string{"build", "-buildvcs=false", "-o", out}, flags, []string{program.Path})
	if _, err := goTool(ctx, filepath.Join(j.tree, module), env, args...); err != nil {
		return fmt.Errorf("%s does not build at that commit; if it needs other steps, %s\n%w", program.Path, useCommand, err)
	}
	if built, _ := buildinfo.ReadFile(out); built != nil && built.GoVersion != program.GoVersion {
		j.notice("the base was built with %s and this program with %s, so the comparison includes the compiler", built.GoVersion, program.GoVersion)
	}
	return nil
}

var moduleLine = regexp.MustCompile(`(?m)^\s*module[\s(]+"?([^\s"]+?)"?\s*(?://.*)?$`)

// findModule returns the module's folder, from the top of the worktree. Of
// several with that path, it takes the one around the working folder.
func (j *job) findModule(ctx context.Context, path string) (string, error) {
	names, err := git(ctx, j.tree, "ls-files", "-z", "--recurse-submodules", "--", "go.mod", "*/go.mod")
	if err != nil {
		return "", err
	}
	var found []string
	for name := range strings.SplitSeq(names, "\x00") {
		text, _ := os.ReadFile(filepath.Join(j.tree, name))
		if m := moduleLine.FindSubmatch(text); m != nil && string(m[1]) == path {
			found = append(found, filepath.Dir(name))
		}
	}
	if len(found) == 1 {
		return found[0], nil
	} else if len(found) == 0 {
		return "", fmt.Errorf("this program is from module %s, which %s does not hold at that commit: %s", path, j.root, useCommand)
	}
	for dir, _ := within(j.root, j.cwd); ; dir = filepath.Dir(dir) {
		if slices.Contains(found, dir) {
			return dir, nil
		} else if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("module %s is in each of %s: run the gate in the right one, or %s", path, strings.Join(found, ", "), useCommand)
		}
	}
}

var copiedFlags = []string{"-asan", "-asmflags", "-buildmode", "-compiler", "-cover", "-gccgoflags", "-gcflags", "-ldflags", "-msan", "-race", "-tags", "-trimpath"}

// settings returns the flags and variables that program was built with. pkg is
// its folder, from the top of the repository.
func (j *job) settings(ctx context.Context, program *debug.BuildInfo, pkg string) (flags, env []string, err error) {
	profile := ""
	for _, s := range program.Settings {
		switch {
		case s.Key == "-pgo":
			profile = s.Value
		case s.Key == "-buildmode" && s.Value == "exe":
			// The default is recorded as exe, even on systems where it is pie.
		case slices.Contains(copiedFlags, s.Key):
			flags = append(flags, s.Key+"="+s.Value)
		case strings.HasPrefix(s.Key, "GO") || strings.HasPrefix(s.Key, "CGO_"):
			env = append(env, s.Key+"="+s.Value)
		}
	}
	if slices.Contains(flags, "-trimpath=true") {
		j.notice("under -trimpath Go records neither -ldflags nor CGO_CFLAGS and the like; if this program had any, set them in the environment or use --base-build")
	}
	profile, err = j.pgo(ctx, profile, pkg)
	return append(flags, "-pgo="+profile), env, err
}

// pgo returns the base's -pgo for the one that the program recorded. A profile
// in the repository is part of the source, so the base uses its own.
func (j *job) pgo(ctx context.Context, recorded, pkg string) (string, error) {
	const usual = "default.pgo"
	own := filepath.Join(j.root, pkg, usual)
	if recorded == "" {
		if exists(own) {
			return "off", nil
		}
		return "auto", nil
	}
	places := []string{recorded}
	if !filepath.IsAbs(recorded) { // -trimpath keeps only the file's name
		places = []string{filepath.Join(j.root, pkg, recorded), filepath.Join(j.cwd, recorded)}
	}
	for _, place := range places {
		profile, err := realPath(place)
		if err != nil {
			continue
		}
		if there, inside := j.counterpart(profile); inside && exists(there) {
			return there, nil
		} else if profile == own && tracks(ctx, j.root, own) {
			return "off", nil // the head added it
		}
		return profile, nil
	}
	return "", fmt.Errorf("this program was built with the profile %s, which cannot be found: %s", recorded, useCommand)
}
