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

// TestScriptsRunInChromium catches a script that fails as the page opens.
func TestScriptsRunInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("needs chromium on PATH, and no -short")
	}
	dir := t.TempDir()
	path := filepath.Join(dir, pageFile)
	if err := os.WriteFile(path, []byte(pageText(t, examples["hostile"]())), 0o666); err != nil {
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
