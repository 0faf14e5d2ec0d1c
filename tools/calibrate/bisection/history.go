package main

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
)

const (
	commits       = 32
	brokenCommits = 2
	// visits is how many bodies each system updates in a frame. Four systems and
	// eight passes make a tick of about 4 ms.
	visits = 70_000
	// slowdownPercent is what the guilty commit adds to a tick.
	slowdownPercent = 5
)

//go:embed game.go.tmpl
var gameText string

var gameTemplate = template.Must(template.New("game").Parse(gameText))

// version is the game's source at one commit.
type version struct {
	Systems []system
	Rules   []uint64 // each is a cheap function, which moves the code that follows it
	Broken  bool
}

// system is one of the functions that the time goes to.
type system struct {
	Name       string
	Visits     int
	Multiplier uint64
}

// edit makes a change that costs nothing to speak of, and returns its subject.
func (v *version) edit(chance *rand.Rand) string {
	switch chance.IntN(3) {
	case 0:
		v.Rules = append(v.Rules, chance.Uint64()|1)
		return "Add a rule"
	case 1:
		s := &v.Systems[chance.IntN(len(v.Systems))]
		s.Multiplier = chance.Uint64() | 1
		return "Tune " + s.Name
	}
	chance.Shuffle(len(v.Systems), func(i, j int) { v.Systems[i], v.Systems[j] = v.Systems[j], v.Systems[i] })
	v.Rules = append(v.Rules, chance.Uint64()|1)
	return "Reorder the systems, and add a rule"
}

// planted is what a search should find.
type planted struct{ good, commit, function string }

// repository is the folder of a game's checkout.
type repository string

// plant fills an empty folder with a history.
func (r repository) plant(seed uint64) (p planted, err error) {
	chance := rand.New(rand.NewPCG(seed, seed))
	guilty := 1 + chance.IntN(commits-1)
	// No search could tell the guilty commit if it or its parent did not build.
	broken := slices.DeleteFunc(chance.Perm(commits-1), func(i int) bool { return i == 0 || i == guilty || i == guilty-1 })[:brokenCommits]
	var v version
	for _, name := range []string{"integrate", "collide", "animate", "think"} {
		v.Systems = append(v.Systems, system{name, visits, chance.Uint64() | 1})
	}
	if err := r.begin(v); err != nil {
		return p, err
	}
	for i := range commits {
		subject := v.edit(chance)
		if v.Broken = slices.Contains(broken, i); i == guilty {
			s := &v.Systems[chance.IntN(len(v.Systems))]
			s.Visits += visits * len(v.Systems) * slowdownPercent / 100
			p.function = "main." + s.Name
		}
		hash, err := r.commit(v, subject)
		switch {
		case err != nil:
			return p, err
		case i == 0:
			p.good = hash
		case i == guilty:
			p.commit = hash
		}
	}
	return p, nil
}

// begin makes a module that uses the rbbench in the working folder.
func (r repository) begin(v version) error {
	project, err := os.Getwd()
	if err != nil {
		return err
	}
	sums, err := os.ReadFile("go.sum")
	if err != nil {
		return fmt.Errorf("run this from rbbench's root: %w", err)
	}
	if err := os.WriteFile(filepath.Join(string(r), "go.sum"), sums, 0o666); err != nil {
		return err
	}
	if err := r.write(v); err != nil {
		return err
	}
	const rbbench = "github.com/rbbench/rbbench"
	for _, words := range [][]string{
		{"git", "init"},
		{"go", "mod", "init", "game"},
		{"go", "mod", "edit", "-require", rbbench + "@v0.0.0", "-replace", rbbench + "=" + project},
		{"go", "list", "-mod=mod", "-deps", "."}, // completes go.mod
		{"git", "add", "."},
	} {
		if _, err := r.run(words[0], words[1:]...); err != nil {
			return err
		}
	}
	return nil
}

func (r repository) write(v version) error {
	var source strings.Builder
	if err := gameTemplate.Execute(&source, v); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(string(r), "main.go"), []byte(source.String()), 0o666)
}

func (r repository) commit(v version, subject string) (hash string, err error) {
	if err := r.write(v); err != nil {
		return "", err
	}
	if _, err := r.run("git", "-c", "user.name=Calibration", "-c", "user.email=calibration@example.com", "commit", "--all", "--message", subject); err != nil {
		return "", err
	}
	return r.run("git", "rev-parse", "HEAD")
}

// command is free of the user's workspace, hooks and signing keys.
func (r repository) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir, command.Env = string(r), append(os.Environ(), "GOWORK=off", "GIT_CONFIG_GLOBAL="+os.DevNull)
	return command
}

func (r repository) run(name string, args ...string) (string, error) {
	out, err := r.command(name, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out)), nil
}
