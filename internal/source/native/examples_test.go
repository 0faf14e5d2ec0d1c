package native

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each example is built by the command in its opening comment.
func TestCExamples(t *testing.T) {
	for _, source := range []string{"../../../examples/c/crowd.c", "../../../examples/ggpo/adapter.cpp"} {
		t.Run(filepath.Base(source), func(t *testing.T) {
			args := strings.Fields(string(regexp.MustCompile(`(cc|c\+\+) -shared .*`).Find(must(os.ReadFile(source)))))
			path := filepath.Join(t.TempDir(), args[len(args)-1])
			args[len(args)-1] = path
			standard := map[string]string{"cc": "-std=c99", "c++": "-std=c++11"}[args[0]]
			tool(t, filepath.Dir(source), args[0], append(args[1:], standard, "-pedantic", "-Wall", "-Wextra", "-Werror", "-fvisibility=hidden")...)
			checkRollback(t, path)
		})
	}
}

func TestRustExample(t *testing.T) {
	target := t.TempDir()
	tool(t, "../../../examples/rust", "cargo", "build", "--lib", "--release", "--offline", "--locked", "--target-dir", target)
	for _, path := range must(filepath.Glob(filepath.Join(target, "release", "libtag.*"))) {
		if IsLibrary(path) {
			checkRollback(t, path)
			return
		}
	}
	t.Error("cargo built no library")
}

func TestGuidesQuoteTheExamples(t *testing.T) {
	var examples string
	for _, name := range []string{"c/crowd.c", "ggpo/adapter.cpp"} {
		examples += string(must(os.ReadFile("../../../examples/" + name)))
	}
	for _, guide := range []string{"c.md"} {
		page := string(must(os.ReadFile("../../../docs/guides/" + guide)))
		blocks := regexp.MustCompile("(?s)```(?:c|cpp|rust|toml)\r?\n(.*?)```").FindAllStringSubmatch(page, -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no code", guide)
		}
		for _, block := range blocks {
			if !strings.Contains(examples, block[1]) {
				t.Errorf("%s has code that is in no example:\n%s", guide, block[1])
			}
		}
	}
}

// Some warnings come only with optimisation, and only for functions that are used.
func TestHeaderCompilesWithoutWarnings(t *testing.T) {
	source := write(t, "uses.c", `#include "rbbench.h"
void use(const rbbench_frame *f, const char *name, const rbbench_effect *effect);
void use(const rbbench_frame *f, const char *name, const rbbench_effect *effect) {
    rbbench_begin_zone(f, "zone"), rbbench_fencepost(f, name, 1), rbbench_observe(f, name, 1), rbbench_end_zone(f);
    rbbench_start_effect(f, effect), rbbench_stop_effect(f, NULL, 1);
}
`)
	for _, compiler := range []string{"gcc -std=c99", "g++ -std=c++11", "clang -std=c99", "clang++ -std=c++11 -xc++", "x86_64-w64-mingw32-gcc -std=c99"} {
		t.Run(compiler, func(t *testing.T) {
			args := strings.Fields(compiler + " -O2 -pedantic -Wall -Wextra -Wconversion -Wshadow -Wcast-align -Werror -c")
			tool(t, t.TempDir(), args[0], append(args[1:], include, source)...)
		})
	}
}
