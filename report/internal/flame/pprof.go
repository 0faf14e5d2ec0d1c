package flame

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/google/pprof/driver"
	"github.com/google/pprof/profile"
)

// pprof keeps its configuration in global variables.
var pprofInUse sync.Mutex

// render has pprof draw p, and takes its page apart. pprof hands over its
// handlers, so nothing listens on the address that it is given.
func render(p *profile.Profile) (stacks []byte, v Viewer, err error) {
	pprofInUse.Lock()
	defer pprofInUse.Unlock()

	var page response
	host := &host{profile: p, restore: func() {}}
	defer func() { host.restore() }()
	err = driver.PProf(&driver.Options{
		Flagset: flags{flag.NewFlagSet("pprof", flag.ContinueOnError)},
		Fetch:   host, Sym: host, Obj: host, UI: host, HTTPTransport: host,
		HTTPServer: func(args *driver.HTTPServerArgs) error {
			host.restore()
			handler := args.Handlers["/flamegraph"]
			if handler == nil {
				return errUnknownPage
			}
			handler.ServeHTTP(&page, &http.Request{Method: http.MethodGet, URL: &url.URL{Path: "/flamegraph"}})
			return nil
		},
	})
	if err != nil {
		return nil, v, err
	}
	return takeApart(page.String())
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
		if content, _, _ = strings.Cut(content, "</"+tag+">"); strings.Contains(content, text) {
			return content
		}
	}
	return ""
}

// host is all of the world that pprof sees: one profile, and no binaries,
// network or terminal.
type host struct {
	profile *profile.Profile
	restore func()
}

func (h *host) Fetch(string, time.Duration, time.Duration) (*profile.Profile, string, error) {
	return h.profile, "", nil
}

// Symbolize has no names to add. It is the last call before pprof asks where
// the user's settings are, so they are hidden from here until it has asked.
func (h *host) Symbolize(string, driver.MappingSources, *profile.Profile) error {
	h.restore = hideSettings()
	return nil
}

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

// hideSettings makes [os.UserConfigDir] name a place that holds nothing. pprof
// reads a file there, fails without a home folder, and has no option for either.
func hideSettings() (restore func()) {
	name := "XDG_CONFIG_HOME"
	switch runtime.GOOS {
	case "windows":
		name = "AppData"
	case "darwin":
		name = "HOME"
	}
	// The name and the values are valid, so these calls cannot fail.
	old, wasSet := os.LookupEnv(name)
	_ = os.Setenv(name, os.DevNull)
	return sync.OnceFunc(func() {
		if wasSet {
			_ = os.Setenv(name, old)
		} else {
			_ = os.Unsetenv(name)
		}
	})
}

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
