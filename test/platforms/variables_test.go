//go:build platforms

package platforms

import (
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestAnUnsavedVariableIsNamed(t *testing.T) {
	t.Parallel()
	onEach(t, func(t *testing.T, s *sandbox) {
		library := s.compile("variables", "../../e2e/testdata/variables.c", "-DBUG=POINTER")
		d := s.run(s.rbbench(), "verify --json --ticks 24 --rollback 1 --skip mispredict,fresh "+library).wantExit(exitFail).result().Desync
		if d == nil || len(d.Globals) == 0 {
			t.Fatalf("got %+v, want variables", d)
		}
		if g := d.Globals[0]; g.Name != "target" || g.Role != result.RoleCause || g.Expected != "&world.units[0]" || g.Line == 0 {
			t.Errorf("got %+v, want target as the cause", d.Globals)
		}
	})
}
