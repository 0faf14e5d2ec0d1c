package replay

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/textfile"
)

const (
	fm2Version    = "3"
	fourScorePads = 4
)

// fm2Device is what is plugged into a port, by FCEUX's numbers. FCEUX records
// no device but the gamepad and the Zapper.
type fm2Device int

const (
	fm2Unplugged fm2Device = iota
	fm2Gamepad
	fm2Zapper
)

// binarySize is the bytes that the device takes in a binary frame.
func (d fm2Device) binarySize() int {
	switch d {
	case fm2Gamepad:
		return 1
	case fm2Zapper:
		return 12
	}
	return 0
}

type fm2Header struct {
	devices []fm2Device // by port
	binary  bool
	length  int // in frames, or -1 for all that follow
	notices []string
}

// A movie's first key is its version. A CSV file's title could read the same,
// so a second key must bear it out.
var fm2Start = regexp.MustCompile(`(?is)^(\x{feff})?\s*version[ \t]+\d+[ \t]*[\r\n](.*[\r\n])?[ \t]*(emuVersion|romFilename|fourscore|port0)[ \t]`)

// fm2Restart finds the header of another movie among the frames of the first.
var fm2Restart = regexp.MustCompile(`version[ \t]+\d+\s+(emuVersion|rerecordCount|palFlag|romFilename|fourscore|port0)[ \t]`)

func isFM2(data []byte) bool { return fm2Start.Match(data[:min(len(data), 4096)]) }

func readFM2Header(path string, data []byte) (fm2Header, error) {
	h := fm2Header{devices: make([]fm2Device, 2), length: -1}
	text, err := textfile.Decode(data)
	if err != nil {
		return h, fmt.Errorf("%s: the header %w", path, err)
	}
	fourScore, number := false, 0
	for line := range bytes.Lines(text) {
		number++
		line = bytes.TrimSpace(line)
		key, value, _ := strings.Cut(strings.ReplaceAll(string(line), "\t", " "), " ")
		if strings.Contains(key, textfile.Undecoded) && !isFM2Remark(line) {
			return h, fmt.Errorf("%s:%d: %w", path, number, textfile.ErrUndecoded)
		}
		key, value = strings.ToLower(key), strings.TrimSpace(value)
		n, err := strconv.ParseUint(value, 10, 31)
		switch key {
		case "version":
			if value != fm2Version {
				return h, fmt.Errorf("%s:%d: the version is %.20q: want an FCEUX movie of version %s", path, number, value, fm2Version)
			}
		case "port0":
			h.devices[0] = fm2Device(n)
		case "port1":
			h.devices[1] = fm2Device(n)
		case "fourscore":
			fourScore = n != 0
		case "binary":
			h.binary = n != 0
		case "length":
			h.length = int(n)
		case "palflag":
			h.noticeIf(n != 0, "the movie has PAL timing: run the game at 50 Hz, with --rate 50")
		case "port2":
			h.noticeIf(n != 0, "the device in the expansion port is not replayed")
		case "microphone":
			h.noticeIf(n != 0, "the microphone is not replayed")
		case "savestate", "saveram":
			h.noticeIf(value != "", "the movie starts from FCEUX's "+key+", which is not loaded: its inputs will play out differently")
			continue
		default:
			continue
		}
		if strings.Contains(value, textfile.Undecoded) {
			return h, fmt.Errorf("%s:%d: %w", path, number, textfile.ErrUndecoded)
		}
		if err != nil {
			return h, fmt.Errorf("%s:%d: %s is %.20q: want a whole number", path, number, key, value)
		}
	}
	if fourScore {
		h.devices = []fm2Device{fm2Gamepad, fm2Gamepad, fm2Gamepad, fm2Gamepad}
	}
	for port, d := range h.devices {
		h.noticeIf(d >= fm2Zapper, fmt.Sprintf("port%d has a Zapper or another device that is not a gamepad: it is not replayed", port))
	}
	if h.players() == 0 {
		return h, fmt.Errorf("%s: the movie has no gamepad, and no other device can be replayed: want \"port0 1\", \"port1 1\" or \"fourscore 1\" in the header", path)
	}
	return h, nil
}

func (h *fm2Header) noticeIf(applies bool, notice string) {
	if applies {
		h.notices = append(h.notices, notice)
	}
}

// players counts the ports up to the last gamepad, so that each pad keeps its
// place on the console.
func (h *fm2Header) players() int {
	players := 0
	for port, d := range h.devices {
		if d == fm2Gamepad {
			players = port + 1
		}
	}
	return players
}
