package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/report"
)

// publication is what a command has staged for its output folder.
type publication struct {
	stage      *store.Stage
	unrendered error // why a report is missing
}

// storable is a result, a sweep or a soak.
type storable interface{ Write(dir string) error }

// stageResult writes stored and its report into dir, which is in the stage. A
// report can be rendered again and a measurement cannot, so a failure to render
// is kept for later.
func stageResult[T storable](p *publication, dir string, stored T, render func(dir string, stored T) error) error {
	if err := stored.Write(dir); err != nil {
		return err
	}
	p.unrendered = cmp.Or(p.unrendered, render(dir, stored))
	return nil
}

// publish puts what is staged in place, and prints it even if that fails. display
// is given the folder of its report, or "" if there is none.
func (p *publication) publish(interrupted bool, display func(dir string) error) error {
	dir, err := p.stage.Publish(!interrupted && p.unrendered == nil)
	if err != nil || p.unrendered == nil {
		return cmp.Or(err, display(dir))
	}
	err = fmt.Errorf("%w; the measurement is kept in %s, and the report command can render it again", p.stage.Explain(p.unrendered), dir)
	return cmp.Or(err, display(""))
}

// publishOne stores and prints a sweep or a soak.
func publishOne[T storable](stage *store.Stage, stored T, render func(dir string, stored T) error, interrupted bool, display func(dir string) error) error {
	p := publication{stage: stage}
	if err := stageResult(&p, stage.Dir(), stored, render); err != nil {
		return stage.Explain(err)
	}
	return p.publish(interrupted, display)
}

// show prints what is stored in dir: as JSON, or with a method of report.Printer.
func show[T any](a *App, stored *T, dir string, asJSON bool, summary func(report.Printer, io.Writer, *T) error) error {
	if asJSON {
		return printJSON(a.Stdout, stored)
	}
	return summary(a.printer(dir), a.Stdout, stored)
}

func (a *App) printer(dir string) report.Printer {
	return report.Printer{Dir: dir, Program: a.Program, Command: a.Command, Color: inColor(a.Stdout)}
}
