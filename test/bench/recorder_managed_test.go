package bench

import (
	"fmt"
	"os/exec"
	"testing"
)

// managedRecorders build a program of testdata/recorder into $OUT.
var managedRecorders = []struct{ runtime, build, run string }{
	{"node", "", "node testdata/recorder/recorder.mjs"},
	{"mono", `mcs -optimize -out:"$OUT/Recorder.exe" ` + recorderSources, `mono "$OUT/Recorder.exe"`},
	{"dotnet", `cp ` + recorderSources + ` testdata/recorder/Recorder.csproj "$OUT"; cd "$OUT"
		DOTNET_CLI_TELEMETRY_OPTOUT=1 dotnet build --disable-build-servers -c Release --source . -o out`, `dotnet "$OUT/out/Recorder.dll"`},
}

const recorderSources = "testdata/recorder/Recorder.cs ../../sdk/csharp/ClipRecorder.cs"

// BenchmarkRecorder for JavaScript and C#, once their JITs have done. Node's count of bytes
// includes the few hundred that reading it takes, which is under 1 a pass.
func BenchmarkManagedRecorders(b *testing.B) {
	for _, r := range managedRecorders {
		b.Run(r.runtime, func(b *testing.B) {
			if _, err := exec.LookPath(r.runtime); err != nil {
				b.Skip("this benchmark needs " + r.runtime)
			}
			b.Setenv("OUT", b.TempDir())
			if output, err := exec.Command("sh", "-ec", r.build).CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, output)
			}
			for _, c := range []struct{ depth, state int }{{0, 64}, {7, 64}, {7, 1 << 20}} {
				b.Run(fmt.Sprintf("depth=%d/state=%d", c.depth, c.state), func(b *testing.B) {
					for b.Loop() {
						var nanoseconds, bytes float64
						output := must(exec.Command("sh", "-ec", fmt.Sprintf(`%s %d %d "$OUT"`, r.run, c.depth, c.state)).Output())
						must(fmt.Sscan(string(output), &nanoseconds, &bytes))
						b.ReportMetric(nanoseconds, "ns/pass")
						b.ReportMetric(bytes, "B/pass")
					}
				})
			}
		})
	}
}
