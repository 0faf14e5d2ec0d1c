package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// engine is a physics engine, whose scenes are in the folder of its name.
type engine struct {
	name      string
	functions *regexp.Regexp // matches the names of the engine's own functions
	goPackage string         // the program that holds its scenes, if they are not libraries
	installed func() bool
	install   string
}

var (
	jolt = &engine{
		name: "jolt", functions: regexp.MustCompile(`^JPH::`),
		installed: func() bool {
			_, err := os.Stat(filepath.Join(joltFolder(), "lib", "libJolt.so"))
			return err == nil && onPath("g++")
		},
		install: "run make jolt, which needs micromamba and g++",
	}
	rapier = &engine{
		name: "rapier", functions: regexp.MustCompile(`^<?(rapier2d|parry2d|bincode)::`),
		installed: func() bool { return onPath("cargo") },
		install:   "install Rust 1.90 or later, whose cargo fetches it",
	}
	box2d = &engine{
		name: "box2d", functions: regexp.MustCompile(`^github\.com/ByteArena/box2d\.`), goPackage: box2dPackage,
		installed: func() bool { return true },
	}
	chipmunk = &engine{
		name: "chipmunk", functions: regexp.MustCompile(`^(cp[A-Z]|libchipmunk)`),
		installed: func() bool { return hasHeader("chipmunk/chipmunk.h") },
		install:   "run apt-get install gcc libchipmunk-dev",
	}
)

// joltFolder is where make jolt installs Jolt, unless the environment names another.
func joltFolder() string { return cmp.Or(os.Getenv("JOLT"), "build/jolt") }

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func hasHeader(header string) bool {
	preprocessor := exec.Command("cc", "-E", "-")
	preprocessor.Stdin = strings.NewReader("#include <" + header + ">\n")
	return preprocessor.Run() == nil
}
