package blame

import (
	"os/exec"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/machine"
)

// culpritOf names who is blamed for a stack that the engine called.
func culpritOf(stack string) string {
	slow := GameOnly(stacks("cpu", map[string]int64{"main.main ~/internal/engine.(*Engine).execute " + stack: 500}))
	return Compare(Side{Profile: slow, Iterations: 1}, Side{}).Function
}

func TestNoFrameOfRbbenchIsBlamed(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", machine.Module).Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := slices.DeleteFunc(strings.Fields(string(out)), func(path string) bool { return !strings.HasPrefix(path, machine.Module) })
	if len(packages) < 30 {
		t.Fatalf("go list found only %q", packages)
	}
	// A base of an earlier release has these.
	packages = append(packages, machine.Module+"/internal/child", machine.Module+"/internal/native/dl", machine.Module+"/internal/ledger")
	for _, path := range packages {
		for _, function := range []string{path + ".f", path + ".(*T).m.func1", path + ".g[...]", "type:.hash." + path + ".stepKey", "type:.eq." + path + ".stepKey"} {
			isModel := strings.HasPrefix(function, machine.Module+"/internal/source/model.")
			for _, stack := range []string{function, "main.Step " + function} {
				if got := culpritOf(stack); (got == function) != isModel {
					t.Errorf("under %s, the blame is on %q", stack, got)
				}
			}
		}
	}
}

func TestGamesInAndBesideTheModuleAreBlamed(t *testing.T) {
	for _, function := range []string{
		machine.Module + "/workloads/internal/fighter.spawnStorm", machine.Module + "/internal/model.spikeCost",
		machine.Module + "/examples/pong.(*pong).Step", machine.Module + "/superpause_test.explode", machine.Module + "-games/tug.step",
		machine.Module + "/mygame.burn",
	} {
		if got := culpritOf(function); got != function {
			t.Errorf("under %s, the blame is on %q", function, got)
		}
	}
	if got := culpritOf("main.Step " + recorderPackage + "(*Writer).Write"); got != "main.Step" {
		t.Errorf("for a game that records, the blame is on %q", got)
	}
}

func TestTheEngineIsKnownByItsRealName(t *testing.T) {
	if name := runtime.FuncForPC(reflect.ValueOf((*engine.Engine).Run).Pointer()).Name(); !machine.IsEngine(name) {
		t.Errorf("%s is not taken for the engine's", name)
	}
}
