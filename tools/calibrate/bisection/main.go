// Command bisection measures how often bisect finds a commit that costs 5%, quiet
// and beside two busy processes, in a new history each time. It keeps a journal,
// so an interrupted calibration goes on where it stopped. Run it from the
// project's root: make calibrate-bisect.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/rbbench/rbbench/tools/internal/busy"
)

// condition is one line of the table.
type condition struct {
	name      string
	busy      int    // processes
	firstSeed uint64 // of its histories
}

var conditions = []condition{{"quiet", 0, 1000}, {"busy", 2, 2000}}

func main() {
	busy.SpinIfAsked()
	dir := flag.String("dir", filepath.Join("build", "calibration"), "where the repository and the journal are kept")
	only := flag.String("only", "", "a regular expression for the rows to run: quiet or busy")
	trials := flag.Int("trials", 10, "the trials in a row")
	ticks := flag.Int("ticks", 120, "the length of the match")
	flag.Parse()
	log.SetFlags(0)
	rows, err := regexp.Compile(*only)
	if err != nil {
		log.Fatalf("-only: %v", err)
	}
	if err := calibrate(*dir, rows, *trials, *ticks); err != nil {
		log.Fatal(err)
	}
}

func calibrate(dir string, only *regexp.Regexp, trials, ticks int) (err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	journal := filepath.Join(dir, "bisection.jsonl")
	done, err := readJournal(journal)
	if err != nil {
		return err
	}
	for _, c := range conditions {
		for n := len(done[c.name]); n < trials && only.MatchString(c.name); n++ {
			t, err := c.try(filepath.Join(dir, "bisection"), c.firstSeed+uint64(n), ticks)
			if err == nil {
				err = t.appendTo(journal)
			}
			if err != nil {
				return fmt.Errorf("%s, trial %d: %w", c.name, n+1, err)
			}
			log.Printf("%s %d: right commit %t, right function %t, %.0f s  %s", c.name, n+1, t.RightCommit, t.RightFunction, t.Seconds, t.Reason)
			done[c.name] = append(done[c.name], t)
		}
	}
	printTable(os.Stdout, done)
	return nil
}
