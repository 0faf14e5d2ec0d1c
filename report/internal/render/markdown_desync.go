package render

import "github.com/rbbench/rbbench/result"

// longestCommand is in bytes. A longer one is left out, since cutting it would
// change what it does.
const longestCommand = 4000

func (d *document) desync(found desync) {
	headline := found.Headline()
	if where := found.Where(); where != "" {
		headline += ", " + where
	}
	d.block("**Desync** at %s", prose(headline))
	if found.Evidence != "" {
		d.block("**Evidence:** %s", prose(found.Evidence))
	}
	fields, ranges := found.briefTables()
	d.differences("Field", fields)
	d.differences("Bytes", ranges)
	if command := printable(found.Command()); command != "" && len(command) <= longestCommand {
		d.block("Reproduce it in the result folder: %s", codeSpan(command))
	}
}

func (d *document) differences(heading string, t differences) {
	var rows [][]string
	for _, r := range t.Rows {
		rows = append(rows, []string{prose(r.Name), prose(r.Expected), prose(r.Actual)})
	}
	d.table("| "+heading+" | Expected | Actual |", "|---|---|---|", rows)
	if rest := t.Rest(); rest != "" {
		d.block("… %s.", rest)
	}
}

func (d *document) verification(r *result.Result) {
	var rows [][]string
	for _, c := range verifyChecks(r) {
		word := "skipped"
		if c.Verdict != "" {
			word = verdictWord(c.Verdict)
		}
		rows = append(rows, []string{prose(shorten(c.Name, longestName)), word, prose(c.Reason)})
	}
	d.table("| Check | Verdict | Reason |", "|---|---|---|", rows)
}
