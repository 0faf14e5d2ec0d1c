package bench

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// BenchmarkRecorder's small state, in C and Rust. Their own tests count allocations.
// Target: under 1 µs a pass.
func BenchmarkNativeRecorder(b *testing.B) {
	for _, sdk := range []struct{ name, needs, build string }{
		{"c", "cc", `cc -O2 -pthread -I$ROOT/include passes.c -o "$OUT/passes"`},
		{"rust", "rustc", `rustc -O --edition 2024 --crate-type lib --crate-name rbbench $ROOT/sdk/rust/src/lib.rs --out-dir "$OUT"
			rustc -O --edition 2024 passes.rs --extern rbbench -L "$OUT" --out-dir "$OUT"`},
	} {
		b.Run(sdk.name, func(b *testing.B) {
			if _, err := exec.LookPath(sdk.needs); err != nil {
				b.Skip("this benchmark needs " + sdk.needs)
			}
			out := b.TempDir()
			b.Setenv("OUT", out)
			if output, err := exec.Command("sh", "-ec", "cd testdata/recorder; ROOT=../../../..; "+sdk.build).CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, output)
			}
			for b.Loop() {
				for _, depth := range []string{"0", "7"} {
					printed := must(exec.Command(filepath.Join(out, "passes"), depth).Output())
					b.ReportMetric(must(strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)), "ns/pass@depth="+depth)
				}
			}
		})
	}
}
