package ci

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

var (
	annotationData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations writes GitHub workflow commands: an error for each failure in
// results, and a warning for whatever is inconclusive. One is placed at the
// guilty function if its file lies under root, the repository's folder.
func Annotations(w io.Writer, root string, results ...*result.Result) error {
	var b strings.Builder
	for _, r := range results {
		for _, o := range outcomes(r) {
			if o.verdict == result.Pass && o.caution != "" {
				o = outcome{name: o.name, verdict: result.Inconclusive, reason: o.caution}
			}
			if o.verdict != result.Pass && !o.quiet {
				b.WriteString(annotation(r, o, root))
			}
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func annotation(r *result.Result, o outcome, root string) string {
	level, at := "warning", ""
	if o.verdict == result.Fail {
		level = "error"
	}
	if file := fileUnder(root, o.file, r.Build.Module); file != "" {
		at = "file=" + annotationProperty.Replace(file) + ","
		if o.line > 0 {
			at += fmt.Sprintf("line=%d,", o.line)
		}
	}
	message := format.OneLine(o.reason, format.LongestText)
	for _, line := range o.details {
		message += "\n" + format.OneLine(line, format.LongestText)
	}
	heading := format.OneLine("rbbench "+title(r)+": "+o.name, format.LongestName)
	return fmt.Sprintf("::%s %stitle=%s::%s\n", level, at, annotationProperty.Replace(heading), annotationData.Replace(message))
}

// fileUnder returns file's path from root, with forward slashes, or nothing if
// it lies elsewhere.
func fileUnder(root, file, module string) string {
	if root == "" || file == "" || format.Printable(file) != file {
		return ""
	}
	if inModule, ok := strings.CutPrefix(file, module+"/"); ok && module != "" {
		// Under -trimpath a file is named by its module, whose path usually
		// ends in the module's folder within the repository.
		for folder, more := module, true; more; {
			_, folder, more = strings.Cut(folder, "/")
			name := filepath.Join(folder, inModule)
			if _, err := os.Stat(filepath.Join(root, name)); err == nil && filepath.IsLocal(name) {
				return filepath.ToSlash(name)
			}
		}
		return ""
	}
	for _, resolve := range []func(string) (string, error){filepath.Abs, filepath.EvalSymlinks} {
		root, _ = resolve(root)
		if filepath.IsAbs(file) {
			file, _ = resolve(file)
		}
		if name, err := filepath.Rel(root, file); err == nil && root != "" && filepath.IsLocal(name) {
			return filepath.ToSlash(name)
		}
	}
	return ""
}
