package replay

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/textfile"
)

// nesButtons lists a gamepad's buttons from its lowest bit, which a text
// movie writes last. The built-in pad has no Select, so Z stands for it.
var nesButtons = [...]game.Buttons{game.A, game.B, game.Z, game.Start, game.Up, game.Down, game.Left, game.Right}

// The bits of a frame's commands that restart the console. The others work
// disks and coin slots.
const (
	fm2Reset = 1
	fm2Power = 2
)

type fm2Reader struct {
	builder
	fm2Header
	commands, firstCommand int // the frames that have a command, and the first
}

// readFM2 reads an FCEUX movie. data is the file as it is on disk, since a
// binary input log is not text.
func readFM2(path string, data []byte) (*Recording, error) {
	header, log := splitFM2(data)
	h, err := readFM2Header(path, header)
	if err != nil {
		return nil, err
	}
	if second := fm2Restart.FindIndex(log); second != nil {
		at := len(header) + second[0]
		if h.binary {
			return nil, fmt.Errorf("%s: byte %d: a second movie starts here: %s", path, at, oneMatchAFile)
		}
		return nil, fmt.Errorf("%s:%d: a second movie starts here: %s", path, 1+bytes.Count(data[:at], []byte("\n")), oneMatchAFile)
	}
	m := fm2Reader{fm2Header: h}
	m.Recording = Recording{Format: "fm2", Version: fm2Version, Players: h.players(), InputSize: game.PadSize, Notices: h.notices}
	for player := range m.Players {
		m.Ports = append(m.Ports, player+1)
	}
	if h.binary {
		err = m.binaryLog(path, log)
	} else {
		err = m.textLog(path, log, 1+bytes.Count(header, []byte("\n")))
	}
	switch {
	case err != nil:
		return nil, err
	case len(m.Passes) == 0:
		return nil, fmt.Errorf("%s: has a header but no frames: want a line for each frame, such as |0|R......A|||", path)
	case len(m.Passes) < h.length:
		m.noticef("the header promises %d frames: using the %d that are there", h.length, len(m.Passes))
	}
	if m.commands > 0 {
		m.noticef("resets, disk changes and coins are not replayed: the movie has %d, the first on frame %d", m.commands, m.firstCommand)
	}
	return m.finish(), nil
}

// splitFM2 cuts a movie at the first line that starts with a bar.
func splitFM2(data []byte) (header, log []byte) {
	lineStart := true
	for i, c := range data {
		if c == '|' && lineStart {
			return data[:i], data[i:]
		}
		lineStart = c == '\n' || c == '\r' || lineStart && (c == ' ' || c == '\t')
	}
	return data, nil
}

// complete reports whether the frames that the header promised are read.
// FCEUX's TAS Editor keeps its own data after them.
func (m *fm2Reader) complete() bool { return len(m.Passes) == m.length }

func (m *fm2Reader) binaryLog(path string, log []byte) error {
	size := 1
	for _, d := range m.devices {
		size += d.binarySize()
	}
	log = bytes.TrimPrefix(log, []byte("|"))
	for ; len(log) >= size && !m.complete(); log = log[size:] {
		var pads [fourScorePads]byte
		at := 1
		for port, d := range m.devices {
			if d == fm2Gamepad {
				pads[port] = log[at]
			}
			at += d.binarySize()
		}
		if err := m.add(log[0], pads); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(log) > 0 && !m.complete() {
		m.noticef("the last frame is cut short: using the %d frames that are whole", len(m.Passes))
	}
	return nil
}

func (m *fm2Reader) textLog(path string, log []byte, firstLine int) error {
	text, ending := textfile.DecodeToZero(log)
	switch {
	case m.length >= 0: // the TAS Editor's data may follow
	case ending == textfile.OnlyZeros:
		m.noticef("%s: using the frames before them", endsInZeros)
	case ending == textfile.ZerosInside:
		return fmt.Errorf("%s: the frames are not text, and the header does not say \"binary 1\": save the movie again from FCEUX", path)
	}
	number := firstLine - 1
	for line := range bytes.Lines(text) {
		number++
		if m.complete() {
			if bytes.HasPrefix(line, []byte("|")) {
				m.noticef("the header's length is %d: the frames from line %d on are left out, as in FCEUX", m.length, number)
			}
			break
		}
		row := bytes.TrimSpace(line)
		if len(row) == 0 || isFM2Remark(row) {
			continue
		}
		commands, pads, err := m.textFrame(row)
		if errors.Is(err, errFewFields) && len(m.Passes) > 0 && !bytes.HasSuffix(line, []byte("\n")) {
			m.noticef("line %d is cut short: using the %d frames that are whole", number, len(m.Passes))
			break
		}
		if err == nil {
			err = m.add(commands, pads)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	return nil
}

// isFM2Remark finds comments and subtitles. People also put them between frames
// as they splice movies, and FCEUX accepts them there.
func isFM2Remark(row []byte) bool {
	return bytes.HasPrefix(row, []byte("#")) || bytes.HasPrefix(row, []byte("comment")) || bytes.HasPrefix(row, []byte("subtitle"))
}

var errFewFields = errors.New("the frame has too few fields")

func (m *fm2Reader) textFrame(row []byte) (commands byte, pads [fourScorePads]byte, err error) {
	bar := []byte("|")
	// In a pad, any character would count as a button held down.
	if fields := row[:bytes.LastIndex(row, bar)+1]; bytes.Contains(fields, []byte(textfile.Undecoded)) {
		return 0, pads, textfile.ErrUndecoded
	}
	rest, ok := bytes.CutPrefix(row, bar)
	if !ok {
		return 0, pads, fmt.Errorf("%.20q is not a frame: want a line such as |0|R......A|||", row)
	}
	if bytes.Count(rest, bar) <= len(m.devices) {
		return 0, pads, fmt.Errorf("%w: want the commands and %d ports, each ended by a bar", errFewFields, len(m.devices))
	}
	field, rest, _ := bytes.Cut(rest, bar)
	n, err := strconv.ParseUint(string(bytes.TrimSpace(field)), 10, 8)
	if err != nil {
		return 0, pads, fmt.Errorf("the commands are %.20q: want a number from 0 to 255", field)
	}
	for port, d := range m.devices {
		field, rest, _ = bytes.Cut(rest, bar)
		switch {
		case d == fm2Unplugged && len(bytes.Trim(field, ". ")) > 0:
			return 0, pads, fmt.Errorf("port%d holds %.20q, but the header plugs nothing into it: add \"port%d 1\"", port, field, port)
		case d != fm2Gamepad:
			continue
		case utf8.RuneCount(field) != len(nesButtons):
			return 0, pads, fmt.Errorf("pad %d is %.20q: want 8 characters for RLDUTSBA, with a dot for a button that is up", port+1, field)
		}
		for _, c := range string(field) {
			pads[port] <<= 1
			if c != '.' && c != ' ' && c != '\u00a0' {
				pads[port] |= 1
			}
		}
	}
	return byte(n), pads, nil
}

func (m *fm2Reader) add(commands byte, pads [fourScorePads]byte) error {
	frame := len(m.Passes)
	inputs, err := m.addPass(int64(frame))
	if err != nil {
		return err
	}
	if frame == 0 {
		commands &^= fm2Reset | fm2Power // a replay starts the game anyway
	}
	if commands != 0 {
		if m.commands == 0 {
			m.firstCommand = frame
		}
		m.commands++
	}
	for player, held := range pads[:m.Players] {
		var buttons game.Buttons
		for bit, button := range nesButtons {
			if held>>bit&1 != 0 {
				buttons |= button
			}
		}
		binary.LittleEndian.PutUint16(inputs[player*game.PadSize:], uint16(buttons))
	}
	return nil
}
