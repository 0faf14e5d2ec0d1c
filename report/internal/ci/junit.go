package ci

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time      string      `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr,omitempty"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite for each result, with a case for each outcome. An
// inconclusive case is skipped, with its reason. No two cases share a name,
// since GitLab would drop one.
func JUnit(w io.Writer, results ...*result.Result) error {
	file, suiteNames, caseNames := junitFile{Name: "rbbench"}, takenNames{}, takenNames{}
	for _, r := range results {
		suite := newSuite(r, suiteNames.take(xmlText(title(r))), caseNames)
		file.Tests, file.Failures, file.Skipped = file.Tests+suite.Tests, file.Failures+suite.Failures, file.Skipped+suite.Skipped
		file.Suites = append(file.Suites, suite)
	}
	text, err := xml.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func newSuite(r *result.Result, name string, caseNames takenNames) junitSuite {
	suite := junitSuite{Name: name}
	if !r.Started.IsZero() {
		suite.Timestamp = r.Started.UTC().Format("2006-01-02T15:04:05")
	}
	var elapsed int64
	for _, o := range outcomes(r) {
		c := junitCase{Name: caseNames.take(name + ": " + xmlText(o.name)), Class: "rbbench." + name, Time: seconds(o.elapsed)}
		message := junitMessage{Message: xmlText(o.reason), Text: xmlText(o.reason)}
		for _, line := range o.details {
			message.Text += "\n" + xmlText(line)
		}
		switch o.verdict {
		case result.Pass:
			c.Output = message.Text
		case result.Fail:
			c.Failure = &message
			suite.Failures++
		default:
			c.Skipped = &message
			suite.Skipped++
		}
		suite.Cases, elapsed = append(suite.Cases, c), elapsed+o.elapsed
	}
	suite.Tests, suite.Time = len(suite.Cases), seconds(elapsed)
	return suite
}

func seconds(ns int64) string { return fmt.Sprintf("%.3f", float64(ns)/1e9) }

// Beside control characters, these are the two that XML cannot hold.
var nonCharacters = strings.NewReplacer("\ufffe", `\ufffe`, "\uffff", `\uffff`)

func xmlText(s string) string { return nonCharacters.Replace(format.Printable(s)) }

type takenNames map[string]bool

// take returns name, with a number if it is already taken.
func (t takenNames) take(name string) string {
	free := name
	for n := 2; t[free]; n++ {
		free = fmt.Sprintf("%s (%d)", name, n)
	}
	t[free] = true
	return free
}
