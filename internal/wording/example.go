package wording

import (
	"regexp"
	"runtime"
	"strings"
)

var (
	windowsWords = strings.NewReplacer("./libgame.so", "game.dll", "libgame.so", "game.dll", "./build.sh", "build.cmd", " cp ", " copy ")
	// variable leaves out PowerShell's own, such as $PROFILE.
	variable     = regexp.MustCompile(`"?\$(RBBENCH_\w+)"?`)
	singleQuoted = regexp.MustCompile(`( |^)'([^']*)'`)
)

// Example rewrites advice that was written for Linux and its shells, so that it
// can be followed on this system.
func Example(text string) string { return exampleOn(runtime.GOOS, text) }

func exampleOn(goos, text string) string {
	if goos != "windows" {
		return text
	}
	text = variable.ReplaceAllString(windowsWords.Replace(text), "%$1%")
	return singleQuoted.ReplaceAllString(text, `$1"$2"`) // both cmd and PowerShell read these
}
