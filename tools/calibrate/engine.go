package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	engineModule = "github.com/ByteArena/box2d"
	// enginePercent is how much a slower function is meant to add to the tick.
	enginePercent = 10
)

// engineFunctions lie from two to eight calls below the engine's Step. Some have
// several callers, and some call others.
var engineFunctions = []string{
	"B2FindMaxSeparation", "B2CollidePolygons", "B2FindIncidentEdge", "B2TestOverlapBoundingBoxes", "SolveVelocityConstraints",
	"SolvePositionConstraints", "ComputeAABB", "AddPair", "SynchronizeTransform", "B2ClipSegmentToLine",
}

// engineScene is the calm opening of one of the score's scenes.
var engineScene = []string{"box2d-magnet", "--ticks", "80"}

// slowdown is put first in a function. The variable that it reads is set at the start.
const (
	slowdown = `for x, i := uint64(1), 0; i < extraRounds; i++ { if x = (x ^ x>>29) * 0xbf58476d1ce4e5b9; x == 0 { panic("never") } }`
	rounds   = `package box2d

import ("os"; "strconv")

var extraRounds, _ = strconv.Atoi(os.Getenv("EXTRA_ROUNDS"))
`
)

// gateEngine returns the command of a trial on a scene whose engine has a slower function.
func (f folder) gateEngine(_ row, n int) (*exec.Cmd, error) {
	function := engineFunctions[n]
	base, err := f.build("box2d.exe", "./score/scenes/box2d")
	if err != nil {
		return nil, err
	}
	head, err := f.slowEngine(function)
	if err != nil {
		return nil, err
	}
	gate := func(extra int, args ...string) *exec.Cmd {
		command := exec.Command(head, slices.Concat([]string{"gate", "--base", base}, engineScene, args)...)
		command.Env = append(os.Environ(), "EXTRA_ROUNDS="+strconv.Itoa(extra))
		return command
	}
	extra, err := f.remembered("rounds-"+function, func() (int, error) {
		return sizeSlowdown(function, func(extra int, args ...string) (float64, error) {
			res, _, err := f.rbbench(gate(extra, append(args, "--pause", "off")...))
			if res.Comparison == nil {
				return 0, err
			}
			return res.Comparison.Change, err
		})
	})
	return gate(extra, "--max-time", maxTime), err
}

// sizeSlowdown returns the rounds that add about enginePercent to the tick. change
// compares a head that has so many rounds with the base.
func sizeSlowdown(function string, change func(extra int, args ...string) (float64, error)) (int, error) {
	const (
		growth, most = 8, 1 << 22
		// A change of plain stands out in a short comparison.
		plain  = 0.5
		wanted = enginePercent / 100.0
		// A change of near is within the noise of wanted.
		near = 0.8 * wanted
	)
	extra := 0
	for tried := growth; extra == 0; tried *= growth {
		if tried > most {
			return 0, fmt.Errorf("the scene does not call %s", function)
		}
		got, err := change(tried, "--max-time", "1s", "--ticks", "30")
		if err != nil {
			return 0, err
		}
		if got > plain {
			extra = max(1, int(float64(tried)*wanted/got))
		}
	}
	// The processor overlaps a short loop with the work around it, so a few rounds
	// cost less than their share. The threshold keeps a comparison going near wanted.
	for ; extra <= most; extra += max(1, extra/4) {
		got, err := change(extra, "--max-time", "8s", "--threshold", fmt.Sprintf("%d%%", enginePercent))
		if err != nil || got >= near {
			return extra, err
		}
	}
	return 0, fmt.Errorf("no slowdown of %s adds %d%% to the tick", function, enginePercent)
}

// slowEngine builds the scenes on a copy of the engine in which a function is slower.
func (f folder) slowEngine(function string) (string, error) {
	original, err := output(exec.Command("go", "list", "-C", "tools", "-m", "-f", "{{.Dir}}", engineModule))
	if err != nil {
		return "", err
	}
	copied, modFile := f.path("box2d"), f.path("engine.mod")
	if err := os.RemoveAll(copied); err != nil {
		return "", err
	}
	if err := os.CopyFS(copied, os.DirFS(strings.TrimSpace(string(original)))); err != nil {
		return "", err
	}
	files, err := filepath.Glob(filepath.Join(copied, "*.go"))
	if err != nil {
		return "", err
	}
	declaration := regexp.MustCompile(`(?m)^func (\(.*\) )?` + function + `\(.*\{`)
	for _, file := range files {
		err = errors.Join(err, copyFile(file, file, func(text []byte) []byte { return declaration.ReplaceAll(text, []byte("${0}\n"+slowdown)) }))
	}
	err = errors.Join(err,
		os.WriteFile(filepath.Join(copied, "rounds.go"), []byte(rounds), 0o666),
		os.WriteFile(filepath.Join(copied, "go.mod"), []byte("module "+engineModule+"\n"), 0o666),
		copyFile("tools/go.sum", f.path("engine.sum"), slices.Clone),
		copyFile("tools/go.mod", modFile, func(text []byte) []byte { return fmt.Appendf(text, "replace %s => %q\n", engineModule, copied) }))
	if err != nil {
		return "", err
	}
	return f.build("box2d-"+function+".exe", "-modfile", modFile, "./score/scenes/box2d")
}

func copyFile(from, to string, edit func([]byte) []byte) error {
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, edit(text), 0o666)
}
