package report

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// opened returns a page as its scripts leave it, and catches one that fails.
func opened(t *testing.T, page string) string {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("needs chromium on PATH, and no -short")
	}
	dir := t.TempDir()
	path := filepath.Join(dir, pageFile)
	if err := os.WriteFile(path, []byte(page), 0o666); err != nil {
		t.Fatal(err)
	}
	// Chromium's helpers may write here after it exits, so removal can fail.
	profile, err := os.MkdirTemp("", "rbbench-chromium-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(profile) })

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + profile, "--enable-logging=stderr", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var log strings.Builder
	cmd := exec.CommandContext(ctx, chromium, append(args, (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())...)
	cmd.Stderr, cmd.WaitDelay = &log, time.Second
	out, err := cmd.Output()
	dom := string(out)
	if !strings.Contains(dom, "Final checksum") {
		t.Skipf("this chromium cannot open a local file: %v\n%s", err, &log)
	}

	if strings.Contains(log.String(), ":CONSOLE") {
		t.Errorf("the page wrote to the console:\n%s", &log)
	}
	return dom
}

func TestScriptsRunInChromium(t *testing.T) {
	t.Parallel()
	dom := opened(t, pageText(t, examples["hostile"]()))
	if n := strings.Count(dom, "<canvas "); n != 4 {
		t.Errorf("%d charts were drawn, want 4", n)
	}
	// These figures come from the packed series and spans, so both were decoded.
	for _, want := range []string{"312: 20.8 ms, incident (frame 312)", "\u2068particles\u2069 17.3 ms", `<th class="n" data-sort-first="" aria-sort="descending">`} {
		if !strings.Contains(dom, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestNetworkChartsAnswerTheKeyboard(t *testing.T) {
	t.Parallel()
	// No real run has both a peer's columns and a client's, but one page is quicker.
	r := client()
	r.Columns = append(r.Columns, peers().Columns...)
	const press = `<script type="module">
		for (const canvas of document.querySelectorAll("#network canvas")) canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "End" }));
	</script></body>`
	dom := opened(t, strings.Replace(pageText(t, r), "</body>", press, 1))
	for _, want := range []string{
		"resimulated frames</span><b>3<", "stood still before the tick</span><b>2<", "ahead of the other peer</span><b>-1.8<", "frame stretched</span><b>2 ms<",
		"fill</span><b>0<", "underrun</span><b>yes<", "bytes of state changed</span><b>48<", "simulated value moved</span><b>1.5<",
	} {
		if !strings.Contains(dom, want) {
			t.Errorf("the last tick's tooltips lack %q", want)
		}
	}
}
