//go:build platforms

package platforms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const mingw = "x86_64-w64-mingw32-gcc"

var windows = &platform{
	goos: "windows", goarch: "amd64", compiler: mingw, library: ".dll",
	prepare: sync.OnceValue(startWine), link: linkForWine, command: wineCommand,
}

func winePrefix() string { return filepath.Join(scratch, "wine") }

func wineEnv() []string {
	// The overrides keep Wine from offering to install .NET and a browser, from adding
	// to the desktop's menus, and from holding a crashed game in its debugger.
	return []string{"WINEPREFIX=" + winePrefix(), "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe,winedbg.exe=", "DISPLAY="}
}

// wine is the command that starts Wine. Debian's has no preloader, so Linux's random choice
// of a heap covers a page that Wine needs in one process of about 8,000, which then dies as it
// starts. So that choice is turned off, unless a container forbids it.
var wine = sync.OnceValue(func() []string {
	if exec.Command("setarch", "--addr-no-randomize", "true").Run() != nil {
		return []string{"wine"}
	}
	return []string{"setarch", "--addr-no-randomize", "wine"}
})

func wineCommand(ctx context.Context, temp, program string, args ...string) *exec.Cmd {
	line := slices.Concat(wine(), []string{program}, args)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Env = slices.Concat(os.Environ(), wineEnv(), []string{"WINETMP=Z:" + strings.ReplaceAll(temp, "/", `\`)})
	return cmd
}

// startWine makes a prefix, which is Wine's imitation of one Windows computer.
func startWine() error {
	if err := os.MkdirAll(winePrefix(), 0o777); err != nil {
		return err
	}
	for _, args := range [][]string{
		// The server outlasts the gaps between tests, but not a test run that was killed.
		{"wineserver", "--persistent=300"},
		slices.Concat(wine(), []string{"wineboot", "--init"}),
		// These would override the TMP that a command is given as WINETMP.
		slices.Concat(wine(), []string{"reg", "delete", `HKCU\Environment`, "/v", "TMP", "/f"}),
		slices.Concat(wine(), []string{"reg", "delete", `HKLM\System\CurrentControlSet\Control\Session Manager\Environment`, "/v", "TMP", "/f"}),
	} {
		// With no pipe for their output, which Wine's services would keep open.
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Env = append(os.Environ(), wineEnv()...)
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", cmd, err)
		}
	}
	// Go's runtime needs this library, and Wine 8 lacks it.
	random := filepath.Join(winePrefix(), "drive_c", "windows", "system32", "bcryptprimitives.dll")
	if _, err := os.Stat(random); err == nil {
		return nil
	}
	return runTool(nil, mingw, "-shared", "-nostdlib", "-Wl,--entry=0", testdata("wine/bcryptprimitives.def"), "-o", random)
}

// stopWine ends the processes of this prefix, and no others.
func stopWine() {
	if _, err := os.Stat(winePrefix()); err == nil {
		_ = runTool(wineEnv(), "wineserver", "--kill") // fails if it is not running
		_ = runTool(wineEnv(), "wineserver", "--wait")
	}
}

// linkForWine builds the product as it is, but for one more file in its top package.
func linkForWine(program, pkg string, ldflags []string) error {
	return linkWithOverlay(program, pkg, ldflags, map[string]string{})
}

// linkWithOverlay is linkForWine, with files of the repository replaced by others.
func linkWithOverlay(program, pkg string, ldflags []string, replaced map[string]string) error {
	return goForWine([]string{"build", "-o", program}, pkg, "", ldflags, replaced)
}

// compileTestsForWine builds the tests of the package in a folder of the repository.
func compileTestsForWine(program, folder string) error {
	return goForWine([]string{"test", "-c", "-vet=off", "-o", program}, path.Join(module, folder), folder, nil, map[string]string{})
}

// goForWine runs a go command on pkg, with removeWorkaround added to the package in folder.
func goForWine(args []string, pkg, folder string, ldflags []string, replaced map[string]string) error {
	dir, err := os.MkdirTemp(scratch, "overlay-")
	if err != nil {
		return err
	}
	workaround := filepath.Join(dir, "wine_remove.go")
	if err := os.WriteFile(workaround, fmt.Appendf(nil, removeWorkaround, path.Base(path.Join(module, folder))), 0o666); err != nil {
		return err
	}
	replaced[filepath.Join(repository, folder, "wine_remove.go")] = workaround
	overlay := filepath.Join(dir, "overlay.json")
	text, err := json.Marshal(struct{ Replace map[string]string }{replaced})
	if err = errors.Join(err, os.WriteFile(overlay, text, 0o666)); err != nil {
		return err
	}
	args = append(args, "-overlay", overlay, "-ldflags=-checklinkname=0 "+strings.Join(ldflags, " "), pkg)
	return runTool(goEnv("windows", "amd64"), "go", args...)
}

// Wine 8 lacks the call with which Go first tries to remove a file, and answers with
// an error that Go does not expect. This has Go remove files as on older Windows.
const removeWorkaround = `package %s

import _ "unsafe"

//go:linkname removeAsOnOlderWindows internal/syscall/windows.TestDeleteatFallback
var removeAsOnOlderWindows bool

func init() { removeAsOnOlderWindows = true }
`
