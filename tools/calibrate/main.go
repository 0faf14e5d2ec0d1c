// Command calibrate measures how often the gate is right, on separately built
// executables, quiet and beside two busy processes. It keeps a journal, so an
// interrupted calibration goes on where it stopped. Run it from the project's
// root: make calibrate.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/rbbench/rbbench/tools/internal/busy"
)

// layouts is how many executables are built of each version of the game. The
// linker places their functions differently, as any real change does.
const layouts = 3

// row is one line of the table.
type row struct {
	name   string
	busy   bool
	trials int
	// extra is the planted slowdown and threshold the gate's, in percent.
	extra     int
	threshold float64
	// model, if set, is gated on its budget in place of a comparison.
	model string
}

var rows = []row{
	{name: "same source, quiet", trials: 100, threshold: 3},
	{name: "same source, busy", busy: true, trials: 100, threshold: 3},
	{name: "+5%, quiet", trials: 20, extra: 5, threshold: 3},
	{name: "+5%, busy", busy: true, trials: 20, extra: 5, threshold: 3},
	{name: "+1% at 0.5%, quiet", trials: 10, extra: 1, threshold: 0.5},
	{name: "60% of budget, 1 thread, busy", busy: true, trials: 10, model: `task = [{name = "a", cost = "1250us"}]`},
	{name: "60% of budget, 2 threads, busy", busy: true, trials: 10, model: `task = [{name = "a", cost = "1250us"}, {name = "b", cost = "1250us"}]`},
	{name: "30 ms tick, 1 thread, busy", busy: true, trials: 5, model: `task = [{name = "a", cost = "3750us"}]`},
	{name: "30 ms tick, 2 threads, busy", busy: true, trials: 5, model: `task = [{name = "a", cost = "3750us"}, {name = "b", cost = "3750us"}]`},
}

func main() {
	busy.SpinIfAsked()
	dir := flag.String("dir", filepath.Join("build", "calibration"), "where the executables and the journal are kept")
	only := flag.String("only", "", "a regular expression for the rows to run")
	most := flag.Int("trials", 100, "the most trials in a row")
	flag.Parse()
	log.SetFlags(0)
	if err := calibrate(*dir, regexp.MustCompile(*only), *most); err != nil {
		log.Fatal(err)
	}
}

func calibrate(dir string, only *regexp.Regexp, most int) (err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if err := build(dir); err != nil {
		return err
	}
	j, err := openJournal(filepath.Join(dir, "journal.jsonl"))
	if err != nil {
		return err
	}
	for _, r := range rows {
		r.trials = min(r.trials, most)
		if only.MatchString(r.name) {
			if err := r.run(dir, j); err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
		}
	}
	j.print(os.Stdout)
	return nil
}

func executable(dir string, extra, layout int) string {
	return filepath.Join(dir, fmt.Sprintf("light+%d-%d.exe", extra, layout))
}

// build makes the executables that are missing. Those of an interrupted
// calibration are kept, so that all its trials are of the same builds.
func build(dir string) error {
	for _, extra := range []int{0, 1, 5} {
		for layout := range layouts {
			path := executable(dir, extra, layout)
			if _, err := os.Stat(path); err == nil {
				continue
			}
			flags := fmt.Sprintf("-X main.extra=%d -randlayout=%d", extra, 1+layout+layouts*extra)
			if out, err := exec.Command("go", "build", "-C", "tools", "-ldflags", flags, "-o", path, "./calibrate/lightgame").CombinedOutput(); err != nil {
				return fmt.Errorf("%w\n%s", err, out)
			}
		}
	}
	return nil
}

func (r row) run(dir string, j *journal) error {
	if r.busy {
		stop, err := busy.Start(2)
		if err != nil {
			return err
		}
		defer stop()
	}
	for n := len(j.trialsOf(r.name, gateTool)); n < r.trials; n++ {
		t, err := r.gate(dir, n)
		if err == nil {
			err = j.add(t)
		}
		if err != nil {
			return err
		}
	}
	if r.model != "" {
		return nil
	}
	allowed := meanComparing(j.trialsOf(r.name, gateTool))
	for n := len(j.trialsOf(r.name, benchstatTool)); n < min(r.trials, benchstatTrials); n++ {
		t, err := r.benchstat(dir, n, allowed)
		if err == nil {
			err = j.add(t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// builds returns trial n's base and head, which never share a layout.
func (r row) builds(dir string, n int) (base, head string) {
	return executable(dir, 0, n%layouts), executable(dir, r.extra, (n+1+n/layouts%(layouts-1))%layouts)
}
