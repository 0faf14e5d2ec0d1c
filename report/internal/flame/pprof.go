package flame

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/google/pprof/driver"
	"github.com/google/pprof/profile"
)

// pprof keeps its configuration in global variables.
var pprofInUse sync.Mutex

// render has pprof draw p, and takes its page apart. The user's pprof settings
// fill only a menu, which is left behind.
func render(p *profile.Profile) (stacks []byte, v Viewer, err error) {
	draw := drawHere
	if _, err := os.UserConfigDir(); err != nil {
		draw = drawInChild
	}
	page, err := draw(p)
	if err != nil {
		return nil, v, err
	}
	return takeApart(page)
}

// drawHere returns pprof's page. pprof hands over its handlers, so nothing
// listens on the address that it is given.
func drawHere(p *profile.Profile) (string, error) {
	pprofInUse.Lock()
	defer pprofInUse.Unlock()

	var page response
	host := &host{p}
	err := driver.PProf(&driver.Options{
		Flagset: flags{flag.NewFlagSet("pprof", flag.ContinueOnError)},
		Fetch:   host, Sym: host, Obj: host, UI: host, HTTPTransport: host,
		HTTPServer: func(args *driver.HTTPServerArgs) error {
			handler := args.Handlers["/flamegraph"]
			if handler == nil {
				return errUnknownPage
			}
			handler.ServeHTTP(&page, &http.Request{Method: http.MethodGet, URL: &url.URL{Path: "/flamegraph"}})
			return nil
		},
	})
	return page.String(), err
}

// childVariable asks a copy of this program to draw the profile on its input.
const childVariable = "RBBENCH_DRAW_FLAME_GRAPH"

// drawInChild is for a process that has no home folder. pprof will not start
// unless the environment names one, and has no option for it. The environment
// is not ours to change, but a child's is.
func drawInChild(p *profile.Profile) (string, error) {
	var input bytes.Buffer
	self, err := os.Executable()
	if err := errors.Join(err, p.Write(&input)); err != nil {
		return "", err
	}
	child := exec.Command(self)
	child.Stdin = &input
	child.Env = append(os.Environ(), childVariable+"=1", "XDG_CONFIG_HOME="+os.DevNull, "HOME="+os.DevNull, "AppData="+os.DevNull)
	page, err := child.Output()
	return string(page), err
}

// init does the child's whole job, so that the program's main never runs in it.
func init() {
	if os.Getenv(childVariable) == "" {
		return
	}
	p, err := profile.Parse(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	page, err := drawHere(p)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(page)
	os.Exit(0)
}

var errUnknownPage = errors.New("this program was built with a version of pprof whose page is laid out differently")

func takeApart(page string) (stacks []byte, v Viewer, err error) {
	start := elementWith(page, "script", "pprofUnitDefs =")
	units, call, _ := strings.Cut(start, "stackViewer(")
	v.Script, v.Style = elementWith(page, "script", "function stackViewer("), elementWith(page, "style", ".boxbg")
	var data json.RawMessage
	if json.NewDecoder(strings.NewReader(call)).Decode(&data) != nil || v.Script == "" || v.Style == "" {
		return nil, Viewer{}, errUnknownPage
	}
	// In a difference, pprof's "losses 🠆 gains" reads as before and after, and
	// few fonts have that arrow.
	v.Script = strings.Replace(v.Script, `percentText(from) + " 🠆 " + percentText(to)`, `unitText(to) + " more, " + unitText(from) + " less"`, 1)
	v.Script = "const " + strings.TrimSpace(units) + "\n" + v.Script
	return data, v, nil
}

// elementWith returns the content of the first element that holds text. Names
// cannot end one, as pprof escapes their "<".
func elementWith(page, tag, text string) string {
	for _, element := range strings.Split(page, "<"+tag)[1:] {
		_, content, _ := strings.Cut(element, ">")
		content, _, _ = strings.Cut(content, "</"+tag+">")
		if strings.Contains(content, text) {
			return content
		}
	}
	return ""
}

// host is all of the world that pprof sees: one profile, and no binaries,
// network or terminal.
type host struct{ profile *profile.Profile }

func (h *host) Fetch(string, time.Duration, time.Duration) (*profile.Profile, string, error) {
	return h.profile, "", nil
}

func (*host) Symbolize(string, driver.MappingSources, *profile.Profile) error { return nil }

func (*host) Open(string, uint64, uint64, uint64, string) (driver.ObjFile, error) {
	return nil, errors.ErrUnsupported
}
func (*host) Disasm(string, uint64, uint64, bool) ([]driver.Inst, error) {
	return nil, errors.ErrUnsupported
}
func (*host) RoundTrip(*http.Request) (*http.Response, error) { return nil, errors.ErrUnsupported }
func (*host) ReadLine(string) (string, error)                 { return "", io.EOF }
func (*host) Print(...any)                                    {}
func (*host) PrintErr(...any)                                 {}
func (*host) IsTerminal() bool                                { return false }
func (*host) WantBrowser() bool                               { return false }
func (*host) SetAutoComplete(func(string) string)             {}

// flags is pprof's command line.
type flags struct{ *flag.FlagSet }

func (flags) StringList(string, string, string) *[]*string { return new([]*string) }
func (flags) ExtraUsage() string                           { return "" }
func (flags) AddExtraUsage(string)                         {}

func (f flags) Parse(func()) []string {
	// Without a port, pprof would open a socket to find a free one.
	if f.Set("http", "localhost:1") != nil {
		return nil
	}
	return []string{"profile"}
}

type response struct{ strings.Builder }

func (*response) Header() http.Header { return http.Header{} }
func (*response) WriteHeader(int)     {}
