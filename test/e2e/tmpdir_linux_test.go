package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func wantTMPDIRNamed(p *process, cause string) {
	p.t.Helper()
	text := p.start().wait().wantExit(2).stderr.String()
	wantText(p.t, text, "the temporary folder", "set TMPDIR", cause)
	_, failure, _ := strings.Cut(text, "--control\n") // the end of a notice about the game's input
	if p.stdout.String() != "" || strings.Contains(cmp.Or(failure, text), "the game") {
		p.t.Errorf("the game was judged:\n%s%s", text, &p.stdout)
	}
}

func TestAMissingTMPDIRIsNamed(t *testing.T) {
	s := newSandbox(t)
	s.write("a-file", "")
	for name, cause := range map[string]string{"nowhere": "does not exist", "a-file": "is a file"} {
		s.temp = s.path(name)
		for _, command := range []string{"run", "gate", "verify", "sweep", "soak", "init"} {
			wantTMPDIRNamed(s.command(command), s.temp+" (TMPDIR) "+cause)
		}
	}
}

// mounting has the command see a new file system at its TMPDIR, in a mount
// namespace of its own.
func (s *sandbox) mounting(options, line string, more ...string) *process {
	s.t.Helper()
	const script = `mount -t tmpfs -o "$0" tmpfs "$TMPDIR" && exec "$@"`
	try := exec.CommandContext(s.t.Context(), "unshare", "-rm", "sh", "-c", script, options, "true")
	try.Env = append(os.Environ(), "TMPDIR="+s.temp)
	if out, err := try.CombinedOutput(); err != nil {
		s.t.Skipf("needs a mount namespace: %v: %s", err, out)
	}
	p := s.command(line, more...)
	p.cmd.Path, p.cmd.Args = try.Path, append(try.Args[:len(try.Args)-1], p.cmd.Args...)
	return p
}

func TestAnUnusableTMPDIRIsNamed(t *testing.T) {
	s := newSandbox(t)
	wantTMPDIRNamed(s.mounting("ro", "run"), "read-only")
	wantTMPDIRNamed(s.mounting("size=64k", "run"), "no space left")
	// This fills up only once the game process logs its timings there.
	wantTMPDIRNamed(s.mounting("size=400k", "init fighter --ticks 200"), "has less than")

	for _, line := range []string{"init -q", "-c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(line)...)
		git.Dir = s.dir
		if out, err := git.CombinedOutput(); err != nil {
			t.Skipf("needs git: %v: %s", err, out)
		}
	}
	wantTMPDIRNamed(s.mounting("noexec", "gate --base-ref HEAD --base-build true"), "noexec")
	s.mounting("noexec", "run --ticks 10"+untimed).start().wait().wantExit(0)
}
