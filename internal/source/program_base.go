package source

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/rbbench/rbbench/internal/source/baseref"
)

const sameCommand = "the base is the head's own command, so this measures only the machine's noise"

// base returns the build that --base names: a folder to run the same command in, a
// file to take the place of one that it names, or another command line.
func (p program) base(text string) (Build, error) {
	path, err := filepath.Abs(text)
	if err != nil {
		return Build{}, err
	}
	other := p
	switch info, missing := os.Stat(path); {
	case missing == nil && info.IsDir():
		return p.inFolder(path)
	case missing == nil || isExecutable(path): // on Windows, with .exe added
		i, err := p.wordLike(path)
		if err != nil {
			return Build{}, err
		}
		if _, own := p.cutPath(i); own == text && p.located(own) == path {
			return Build{Source: p, Notice: sameCommand}, nil
		}
		other = p.withPath(i, path)
	default:
		if other.Args, err = splitLine(runtime.GOOS, text); err != nil {
			return Build{}, fmt.Errorf("%s is no file, and no command line: %w", text, err)
		}
		if other.Dir, err = os.Getwd(); err != nil {
			return Build{}, err
		}
		if _, found := other.named(0); found == nil && other.Args[0] == text {
			return Build{}, fmt.Errorf("there is no file, folder or program %s: name the other build, or a git commit with --base-ref", text)
		} else if found == nil {
			return Build{}, fmt.Errorf("there is no file or folder %s, and as a command line: %w", text, other.check())
		}
		if slices.Equal(other.Args, p.Args) && other.Dir == p.Dir {
			return Build{Source: p, Notice: sameCommand}, nil
		}
	}
	if err := other.check(); err != nil {
		return Build{}, err
	}
	if p.sameFiles(other) && (other.Dir == p.Dir || p.namesGame()) {
		return Build{}, fmt.Errorf("%s would run the head's own files: name a copy of the other build", text)
	}
	return Build{Source: other}, nil
}

// splitLine splits a command line as a POSIX shell would, except that on Windows a
// backslash is a part of a path.
func splitLine(goos, line string) ([]string, error) {
	const backslash = "\x00" // which no argument can hold
	if goos == "windows" {
		line = strings.ReplaceAll(line, `\`, backslash)
	}
	words, err := shellquote.Split(line)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], backslash, `\`)
	}
	if err == nil && len(words) == 0 {
		err = errors.New("it has no words")
	}
	return words, err
}

// wordLike finds the word whose place the file at path can take: the one with its
// name, or else its extension, or else the executable.
func (p program) wordLike(path string) (int, error) {
	for _, partOf := range []func(string) string{filepath.Base, filepath.Ext} {
		var alike []int
		for i := range p.Args {
			own, info := p.named(i)
			if info != nil && !info.IsDir() && partOf(path) != "" && strings.EqualFold(partOf(own), partOf(path)) {
				alike = append(alike, i)
			}
		}
		if len(alike) == 1 {
			return alike[0], nil
		} else if len(alike) > 1 {
			return 0, fmt.Errorf("%s could take the place of %s or of %s: give the base's whole command line, in quotes", filepath.Base(path), p.Args[alike[0]], p.Args[alike[1]])
		}
	}
	if !isExecutable(path) {
		return 0, fmt.Errorf("%s is not executable, and like no file that the command names: give the base's whole command line, in quotes", filepath.Base(path))
	}
	return 0, nil
}

// sameFiles reports whether each word of other names the file that p's does, or else
// is the same text.
func (p program) sameFiles(other program) bool {
	if len(p.Args) != len(other.Args) {
		return false
	}
	for i := range p.Args {
		_, ours := p.named(i)
		_, theirs := other.named(i)
		if ours == nil && p.Args[i] != other.Args[i] || ours != nil && (theirs == nil || !os.SameFile(ours, theirs)) {
			return false
		}
	}
	return true
}

// SameCommand reports whether two commands differ only in how they write their paths.
func SameCommand(a, b Command) bool {
	return Program(a).(program).sameFiles(Program(b).(program))
}

// inFolder is the same command in another copy of its folder.
func (p program) inFolder(dir string) (Build, error) {
	if baseref.SameFolder(dir, p.Dir) {
		return Build{}, fmt.Errorf("%s is the folder that the head runs in: name another copy of it", dir)
	}
	other := p
	other.Dir = dir
	for i := range p.Args {
		_, given := p.cutPath(i)
		if path, info := p.named(i); info != nil && filepath.IsAbs(given) {
			if name, inside := baseref.Within(p.Dir, path); inside {
				other = other.withPath(i, filepath.Join(dir, name))
			}
		}
	}
	return p.copied(other, "build or install that there")
}

// inWorktree is the same command in a worktree of its checkout.
func (p program) inWorktree(made baseref.Made) (Build, error) {
	other := p
	other.Dir = made.Folder
	for i := range p.Args {
		_, given := p.cutPath(i)
		path, info := p.named(i)
		if info == nil || i == 0 && isBare(given) {
			continue
		}
		if name, inside := baseref.Within(made.Checkout, path); !inside {
			other = other.withPath(i, path) // ../tools is not beside the worktree
		} else if filepath.IsAbs(given) {
			other = other.withPath(i, filepath.Join(made.Tree, name))
		}
	}
	if made.Path != "" {
		other = other.withPath(p.gameWord(), made.Path)
	}
	example := "make"
	if p.lacksPackages(other) {
		example = "npm ci"
	}
	return p.copied(other, fmt.Sprintf("a worktree has only what git tracks, so say how to make that with --base-build, as in --base-build %q", example))
}

// copied checks that other, which is p's command in another folder, is another build.
// cure is for what that folder lacks.
func (p program) copied(other program, cure string) (Build, error) {
	var lacking []string
	for i, word := range p.Args {
		_, ours := p.named(i)
		if _, theirs := other.named(i); ours != nil && theirs == nil {
			if i == 0 {
				return Build{}, &baseref.Unbuildable{Cause: fmt.Errorf("the base has no %s: %s", word, cure)}
			}
			lacking = append(lacking, word)
		}
	}
	if p.namesGame() && p.sameFiles(other) {
		path, _ := p.named(p.gameWord())
		return Build{}, fmt.Errorf("the base would run the head's own %s: have the command name the game by a path inside its folder, or give --base the other build's file", path)
	}
	if p.lacksPackages(other) {
		lacking = append(lacking, packagesFolder)
	}
	b := Build{Source: other}
	path, ours := p.named(p.gameWord())
	if _, theirs := other.named(p.gameWord()); p.namesGame() && os.SameFile(ours, theirs) {
		b.Notice = "the base runs the head's own " + path + ", on other files: if the game's code is in that, no change to it can show"
	}
	if len(lacking) > 0 {
		b.Cure = fmt.Sprintf("the base has no %s: %s", strings.Join(lacking, " and no "), cure)
	}
	return b, nil
}

const packagesFolder = "node_modules"

// lacksPackages reports whether Node finds installed packages for p, and none for other.
func (p program) lacksPackages(other program) bool {
	i := p.gameWord()
	return p.hasPackages(i) && !other.hasPackages(i)
}

// hasPackages looks where Node does for the script in the ith word: in every folder above it.
func (p program) hasPackages(i int) bool {
	dir := p.Dir
	if i > 0 {
		dir, _ = p.named(i)
	}
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, packagesFolder)); err == nil {
			return true
		} else if dir == filepath.Dir(dir) {
			return false
		}
	}
}
