package trace

import (
	"encoding/json"
	"strconv"
)

// events is the text of a trace, in Chrome's Trace Event Format. A trace has tens of
// thousands of events and few names, so each name is quoted once and the rest is appended.
type events struct {
	text   []byte
	quoted map[string][]byte
}

func (e *events) quote(name string) []byte {
	if e.quoted[name] == nil {
		e.quoted[name], _ = json.Marshal(name) // a string always can be
	}
	return e.quoted[name]
}

// name gives a track, or the process, its name.
func (e *events) name(what string, track int, name string) {
	text := append(append(e.text, "\n"+`{"name":"`...), what...)
	text = strconv.AppendInt(append(text, `","ph":"M","ts":0,"pid":1,"tid":`...), int64(track), 10)
	e.text = append(append(append(text, `,"args":{"name":`...), e.quote(name)...), "}},"...)
}

// slice adds s to a track, in a tick that starts at origin. speedscope adds args
// to an event's name, so tasks have none and add up.
func (e *events) slice(track int, origin int64, s slice) {
	text := append(append(e.text, "\n"+`{"name":`...), e.quote(s.name)...)
	text = append(append(text, `,"cat":"`...), s.category...)
	if s.critical {
		text = append(text, ",critical"...)
	}
	text = appendMicroseconds(append(text, `","ph":"X","ts":`...), origin+s.start)
	text = appendMicroseconds(append(text, `,"dur":`...), s.end-s.start)
	text = strconv.AppendInt(append(text, `,"pid":1,"tid":`...), int64(track), 10)
	if s.frame != nil {
		text = append(strconv.AppendInt(append(text, `,"args":{"frame":`...), int64(*s.frame), 10), '}')
	}
	e.text = append(text, "},"...)
}

// appendMicroseconds writes a time that is not negative.
func appendMicroseconds(dst []byte, ns int64) []byte {
	dst = strconv.AppendInt(dst, ns/1000, 10)
	if ns %= 1000; ns > 0 {
		dst = append(dst, '.')
	}
	for ; ns > 0; ns = ns % 100 * 10 {
		dst = append(dst, byte('0'+ns/100))
	}
	return dst
}
