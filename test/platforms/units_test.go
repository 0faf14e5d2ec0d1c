//go:build platforms

package platforms

import (
	"path"
	"strings"
	"testing"
)

// These packages do things on Windows that no command's result would show.
func TestUnitTestsPassOnWindows(t *testing.T) {
	for pkg, tests := range map[string]string{"scheduler": "TestNow", "internal/source/baseref": "TestCmd"} {
		s := newSandbox(t, windows)
		program := s.path(path.Base(pkg) + ".exe")
		must(t, compileTestsForWine(program, pkg))
		if ran := s.run(program, "-test.v -test.run "+tests).wantExit(exitPass); !strings.Contains(ran.stdout.String(), "--- PASS: "+tests) {
			t.Errorf("no test of %s ran:\n%s", pkg, &ran.stdout)
		}
	}
}
