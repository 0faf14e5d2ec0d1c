// Command calibrate measures how often the gate is right, on separately built
// executables, quiet and beside two busy processes. It keeps a journal, so an
// interrupted calibration goes on where it stopped. Run it from the project's
// root: make calibrate.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"

	"github.com/rbbench/rbbench/tools/internal/busy"
)

func main() {
	busy.SpinIfAsked()
	dir := flag.String("dir", filepath.Join("build", "calibration"), "where the executables and the journal are kept")
	only := flag.String("only", "", "a regular expression for the rows to run, such as '^same.*4 ms.*busy'")
	most := flag.Int("trials", math.MaxInt, "the most trials in a row; 0 only prints the tables")
	flag.Parse()
	log.SetFlags(0)
	if err := calibrate(*dir, *only, *most); err != nil {
		log.Fatal(err)
	}
}

// calibrate gives each row one trial before any has its next, so that a slow spell
// of the machine meets them all, and a calibration that is stopped has some of each.
func calibrate(dir, only string, most int) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	j, err := openJournal(filepath.Join(dir, "journal.jsonl"))
	if err != nil {
		return err
	}
	for n, more := 0, true; more && n < most; n++ {
		more = false
		for _, r := range allRows() {
			if n >= r.trials || !wanted.MatchString(r.name()) {
				continue
			}
			if more = true; len(j.trialsOf(r)) > n {
				continue
			}
			t, err := folder(dir).try(r, n)
			if err == nil {
				err = j.add(t)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", r.name(), err)
			}
		}
	}
	j.print(os.Stdout)
	return nil
}
