package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
)

// These are relative to the repository's root.
const (
	scenesFolder = "tools/score/scenes"
	buildFolder  = "build/score"
)

// The programs that play the games.
const (
	rbbenchModule  = "github.com/rbbench/rbbench"
	libraryPackage = rbbenchModule + "/cmd/rbbench"
	plantedPackage = rbbenchModule + "/tools/score"
	box2dPackage   = plantedPackage + "/scenes/box2d"
)

// builder builds programs and scenes under buildFolder. Go, make and cargo skip
// what is up to date.
type builder struct {
	tree  string            // the checkout of rbbench to link with, or "" for this one
	built map[string]string // each Go package's program
}

// builtScene is a scene that is ready to run.
type builtScene struct {
	scene
	program, game string // as in a match
	timer         string // a program that times the game
}

func (b *builder) scene(sc scene) (built builtScene, err error) {
	built.scene = sc
	if built.program, err = b.program(cmp.Or(sc.engine.goPackage, libraryPackage)); err != nil {
		return built, err
	}
	if sc.engine.goPackage != "" {
		built.game, built.timer = sc.fullName(), built.program
		return built, nil
	}
	if built.timer, err = os.Executable(); err != nil {
		return built, err
	}
	out, err := outputFolder()
	if err != nil {
		return built, err
	}
	jolt, err := filepath.Abs(joltFolder())
	if err != nil {
		return built, err
	}
	built.game = filepath.Join(out, sc.fullName()+".so")
	return built, runTool("make", "-s", "-C", scenesFolder, "OUT="+out, "JOLT="+jolt, built.game)
}

// program builds a Go package, once, and returns the path of the program.
func (b *builder) program(pkg string) (string, error) {
	if b.built[pkg] != "" {
		return b.built[pkg], nil
	}
	out, err := outputFolder()
	if err != nil {
		return "", err
	}
	program := filepath.Join(out, path.Base(pkg))
	args := []string{"build", "-C", "tools", "-o", program}
	if b.tree != "" {
		modFile, err := b.writeModFile(out)
		if err != nil {
			return "", err
		}
		args = append(args, "-modfile", modFile, "-mod=mod")
	}
	if err := runTool("go", append(args, pkg)...); err != nil {
		return "", err
	}
	if b.built == nil {
		b.built = map[string]string{}
	}
	b.built[pkg] = program
	return program, nil
}

// writeModFile writes a copy of the tools' go.mod that takes rbbench from b.tree.
func (b *builder) writeModFile(dir string) (string, error) {
	tree, err := filepath.Abs(b.tree)
	if err != nil {
		return "", err
	}
	for _, ext := range []string{".mod", ".sum"} {
		text, err := os.ReadFile("tools/go" + ext)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, "tree"+ext), text, 0o600)
		}
		if err != nil {
			return "", err
		}
	}
	modFile := filepath.Join(dir, "tree.mod")
	return modFile, runTool("go", "mod", "edit", "-replace", rbbenchModule+"="+tree, modFile)
}

func outputFolder() (string, error) {
	if err := os.MkdirAll(buildFolder, 0o777); err != nil {
		return "", err
	}
	return filepath.Abs(buildFolder)
}

func runTool(name string, args ...string) error {
	command := exec.Command(name, args...)
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", command, err, out)
	}
	return nil
}
