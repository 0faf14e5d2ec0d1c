package jit

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

func nameAt(c *Code, pinned uint64) string {
	if f, offset := c.Pinned(pinned); f != nil {
		return f.Frames(offset)[0].Function
	}
	return ""
}

func unbuffered(int) []byte { return nil }

func TestASampleKeepsItsNameWhenTheAddressIsUsedAgain(t *testing.T) {
	file := bytes.NewBufferString("1000 20 first\n0x1020 20 second\n1040 20 third\nnot a line\n5000 0 empty\n\n1010 20 la")
	c := &Code{perfMap: &tail{file: file}}
	c.Update(unbuffered)
	early := c.Pin(0x1018)
	file.WriteString("ter\n")
	c.Update(unbuffered)
	if got := nameAt(c, early); got != "first" {
		t.Errorf("the early sample is of %q", got)
	}
	for address, want := range map[uint64]string{0xfff: "", 0x1000: "", 0x1018: "later", 0x1030: "", 0x1040: "third", 0x1060: "", 0x5000: ""} {
		if got := nameAt(c, c.Pin(address)); got != want {
			t.Errorf("%#x is in %q, want %q", address, got, want)
		}
	}
}

func TestLinesThatAreNotYetWrittenCountOnce(t *testing.T) {
	file := bytes.NewBufferString("1000 20 first\n2000 20 sec")
	c := &Code{perfMap: &tail{file: file}}
	for range 2 {
		c.Update(func(int) []byte { return []byte("ond\n3000 20 third\n") })
	}
	if got := nameAt(c, c.Pin(0x2000)); got != "second" {
		t.Errorf("the line that is half written is %q", got)
	}
	file.WriteString("ond\n3000 20 third\n")
	if c.Update(unbuffered); len(c.all) != 3 {
		t.Errorf("there are %d functions", len(c.all))
	}
}

func TestV8sLogGivesInlinedCalls(t *testing.T) {
	const log = `code-creation,JS,10,1,0x100,5,mix /a\x2Cb.js:1:13,0xa,~
script-source,7,/a\x2Cb.js,\u20ac\x2C\\n456789\n123456789\n123456789\n
code-source-info,0x100,7,0,10,C0O1,,
code-creation,JS,10,2,0x200,5,storm /a\x2Cb.js:2:1,0xb,~
code-source-info,0x200,7,11,20,C0O11,,
sfi-move,0xa,0xc
code-creation,JS,13,3,0x1000,64,step /a\x2Cb.js:3:1,0xd,*
code-source-info,0x1000,7,21,30,C4O21C16O11I0C32O10I1,F0O25F1O20I0,S0xbS0xc
`
	c := &Code{perfMap: &tail{file: bytes.NewBufferString("1000 40 JS:*step /a,b.js:3:1\n")}, log: newV8Log(&tail{file: bytes.NewBufferString(log)})}
	c.Update(unbuffered)
	c.ReadLines()
	at := func(name string, start, line int) symbols.Frame {
		return symbols.Frame{Function: name, Symbol: name, File: "/a,b.js", Start: start, Line: line}
	}
	for offset, want := range map[uint64][]symbols.Frame{
		0:  {at("step", 3, 0)},
		15: {at("step", 3, 3)},
		16: {at("storm", 2, 2), at("step", 3, 3)},
		40: {at("mix", 1, 1), at("storm", 2, 2), at("step", 3, 3)},
	} {
		if got := c.all[0].Frames(offset); !reflect.DeepEqual(got, want) {
			t.Errorf("at %d: got %+v, want %+v", offset, got, want)
		}
	}
}

func TestAFrameIsFoundFromItsPrologue(t *testing.T) {
	byFramePointer := symbols.Rule{Base: symbols.FramePointer, Offset: 16, Saves: true, Saved: -16}
	for ran, want := range map[string]symbols.Rule{
		"":                                     {Base: symbols.StackPointer, Offset: 8},
		"\x55":                                 {Base: symbols.StackPointer, Offset: 16},
		"\x55\x41\x57\x53\x48\x8d\x6c\x24\x10": byFramePointer,                                                    // .NET
		"\x8b\x59\xf4\x55\x48\x89\xe5":         byFramePointer,                                                    // V8
		"\x48\x83\xec\x28\x48\x89\x6c\x24\x08": {Base: symbols.StackPointer, Offset: 48, Saves: true, Saved: -40}, // Mono
		"\x48\x81\xec\x08\x01\x00\x00\x90":     {Base: symbols.StackPointer, Offset: 0x110},
		"\x8b\x47\x08":                         {},
	} {
		if got := FrameRule([]byte(ran)); got != want {
			t.Errorf("% x: got %+v, want %+v", ran, got, want)
		}
	}
}

func TestTheHeightOfADotNetFrame(t *testing.T) {
	for prologue, want := range map[string]uint64{
		"\x55\x48\x83\xec\x50\x48\x8d\x6c\x24\x50\x33\xc0":                                     0x50,
		"\x55\x48\x81\xec\x80\x01\x00\x00\x48\x8d\xac\x24\x80\x01\x00\x00\x48\x8d\x6c\x24\x08": 0x180,
		"\x55\x48\x8b\xec": 0,
	} {
		if got, found := FrameHeight([]byte(prologue)); got != want || found != (want > 0) {
			t.Errorf("% x: got %#x, %v, want %#x", prologue, got, found, want)
		}
	}
}
