package replay

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rbbench/rbbench/game"
)

// The format is specified in SPEC.md of github.com/project-slippi/slippi-wiki.
// Numbers are big-endian, and offsets count from an event's code byte.
const (
	slippiMagic      = "{U\x03raw[$U#l"
	slippiHeaderSize = len(slippiMagic) + 4
	slippiPorts      = 4

	eventSizes      = 0x35
	eventGameStart  = 0x36
	eventInput      = 0x37
	eventGameEnd    = 0x39
	eventFrameStart = 0x3a
	eventFrameEnd   = 0x3c

	versionAt      = 0x01
	playerTypeAt   = 0x66
	playerStride   = 0x24
	playerTypeNone = 3

	frameAt     = 0x01
	portAt      = 0x05
	followerAt  = 0x06
	stickAt     = 0x19
	cStickAt    = 0x21
	triggerAt   = 0x29
	buttonsAt   = 0x31
	confirmedAt = 0x05
)

// shortestEvent is the length that each event must have for its fields to be read.
var shortestEvent = map[byte]int{
	eventGameStart:  playerTypeAt + (slippiPorts-1)*playerStride + 1,
	eventInput:      buttonsAt + 2,
	eventFrameStart: frameAt + 4,
}

var errNoFrame = errors.New("ends before its first whole frame: copy it again once the match is over")

// isSlippi also claims a file that ends inside the magic, so that it is
// reported as cut short.
func isSlippi(data []byte) bool {
	n := min(len(data), len(slippiMagic))
	return n >= 2 && bytes.HasPrefix(data, []byte(slippiMagic[:n]))
}

type slippiReader struct {
	builder
	lengths [256]int // of whole events, by code; 0 if not declared
	pads    []byte   // the open pass's inputs
	// seen and expected are sets of ports: those with an input in the open
	// pass, and in the pass before it.
	seen, expected uint8
	passEnded      bool
	gameEnded      bool
}

func readSlippi(path string, data []byte) (*Recording, error) {
	s := slippiReader{builder: builder{Recording: Recording{Format: "slippi", InputSize: game.PadSize}}}
	if err := s.read(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s.finish(), nil
}

func (s *slippiReader) read(data []byte) error {
	if len(data) < slippiHeaderSize {
		return errNoFrame
	}
	if second := bytes.Index(data[1:], []byte(slippiMagic)); second >= 0 {
		return fmt.Errorf("%w; head -c %d gives the first", secondMatch(1+second), 1+second)
	}
	// early says why the events stop before the match does, if they do.
	early := ""
	switch declared := int64(binary.BigEndian.Uint32(data[len(slippiMagic):])); {
	case declared == 0:
		early = "the file was not finished"
	case declared > int64(len(data)-slippiHeaderSize):
		early = "the file is cut short"
	default:
		data = data[:slippiHeaderSize+int(declared)]
	}
	if zeros := trailingZeros(data); zeros >= crashZeros && len(data)-zeros >= slippiHeaderSize {
		early, data = endsInZeros, data[:len(data)-zeros]
	}
	at, err := s.readLengths(data)
	if err != nil {
		return err
	}
	for at < len(data) {
		if s.startsSecondMatch(data[at:]) {
			return secondMatch(at)
		}
		length := s.lengths[data[at]]
		if length == 0 {
			// After the game's end it is the metadata, in a file of no stated length.
			if !s.gameEnded {
				early = fmt.Sprintf("the file is damaged at byte %d", at)
			}
			break
		}
		if at+length > len(data) {
			early = cmp.Or(early, "the file is cut short")
			break
		}
		if err := s.event(data[at : at+length]); err != nil {
			return damaged(at, err)
		}
		at += length
	}
	if early != "" && len(s.Passes) > 0 && !s.passEnded && s.seen&s.expected != s.expected {
		s.Passes = s.Passes[:len(s.Passes)-1]
	}
	if len(s.Passes) == 0 {
		return errNoFrame
	}
	if early != "" {
		s.noticef("%s: using the %d frames that are whole", early, s.Frames())
	}
	return nil
}

// startsSecondMatch reports whether events opens as a match does, though one has
// begun: with the table of event sizes, or with the game's start.
func (s *slippiReader) startsSecondMatch(events []byte) bool {
	return s.Players > 0 && (events[0] == eventGameStart || events[0] == eventSizes && len(events) > 1 && events[1]%3 == 1)
}

func secondMatch(at int) error {
	return fmt.Errorf("byte %d: a second match starts here: %s", at, oneMatchAFile)
}

func damaged(at int, cause error) error {
	return fmt.Errorf("byte %d: damaged Slippi file (%w): copy it again, or use another", at, cause)
}

// readLengths reads the table of event sizes, and returns the offset after it.
// Stepping by this table is what lets newer versions add fields and events.
func (s *slippiReader) readLengths(data []byte) (int, error) {
	table := data[slippiHeaderSize:]
	if len(table) < 2 {
		return 0, errNoFrame
	}
	size := int(table[1])
	if table[0] != eventSizes || size%3 != 1 {
		return 0, damaged(slippiHeaderSize, errors.New("no table of event sizes"))
	}
	if len(table) < 1+size {
		return 0, errNoFrame
	}
	for entry := range slices.Chunk(table[2:1+size], 3) {
		code, length := entry[0], 1+int(binary.BigEndian.Uint16(entry[1:]))
		if length < shortestEvent[code] {
			return 0, damaged(slippiHeaderSize, fmt.Errorf("event %#x has %d bytes, too few for its fields", code, length))
		}
		s.lengths[code] = length
	}
	return slippiHeaderSize + 1 + size, nil
}

func (s *slippiReader) event(e []byte) error {
	switch e[0] {
	case eventGameStart:
		return s.gameStart(e)
	case eventFrameStart:
		return s.openPass(int32At(e, frameAt))
	case eventInput:
		return s.input(e)
	case eventFrameEnd:
		s.passEnded = true
		if len(s.Passes) > 0 && len(e) >= confirmedAt+4 {
			s.confirm(int32At(e, confirmedAt))
		}
	case eventGameEnd:
		s.gameEnded = true
	}
	return nil
}

// gameStart takes the version and the ports. The players' names, which the
// event also holds, are never read.
func (s *slippiReader) gameStart(e []byte) error {
	s.Version = fmt.Sprintf("%d.%d.%d", e[versionAt], e[versionAt+1], e[versionAt+2])
	for i := range slippiPorts {
		if e[playerTypeAt+i*playerStride] != playerTypeNone {
			s.Ports = append(s.Ports, i+1)
			s.seen |= 1 << i // so that the first pass expects every port
		}
	}
	s.Players = len(s.Ports)
	if s.Players == 0 {
		return errors.New("every port is empty")
	}
	return nil
}

func (s *slippiReader) openPass(frame int64) (err error) {
	if s.Players == 0 {
		return errors.New("a frame comes before the game starts")
	}
	s.expected, s.seen, s.passEnded = s.seen, 0, false
	s.pads, err = s.addPass(frame)
	return err
}

func (s *slippiReader) input(e []byte) error {
	// A follower is the second Ice Climber, whom the game steers.
	if e[followerAt] != 0 {
		return nil
	}
	if frame := int32At(e, frameAt); len(s.Passes) == 0 || frame != s.order.previous {
		if s.lengths[eventFrameStart] != 0 {
			return fmt.Errorf("an input for frame %d lies outside that frame", frame)
		}
		// Before version 2.2 no event opens a pass.
		if err := s.openPass(frame); err != nil {
			return err
		}
	}
	port := int(e[portAt]) + 1
	player := slices.Index(s.Ports, port)
	if player < 0 {
		return fmt.Errorf("an input for port %d, which is empty", port)
	}
	s.seen |= 1 << e[portAt]
	pad := game.Pad{
		Buttons: game.Buttons(binary.BigEndian.Uint16(e[buttonsAt:])),
		StickX:  int8(axisAt(e, stickAt, -1, math.MaxInt8)),
		StickY:  int8(axisAt(e, stickAt+4, -1, math.MaxInt8)),
		CStickX: int8(axisAt(e, cStickAt, -1, math.MaxInt8)),
		CStickY: int8(axisAt(e, cStickAt+4, -1, math.MaxInt8)),
		Trigger: uint8(axisAt(e, triggerAt, 0, math.MaxUint8)),
	}.Bytes()
	copy(s.pads[player*game.PadSize:], pad[:])
	return nil
}

func int32At(e []byte, at int) int64 { return int64(int32(binary.BigEndian.Uint32(e[at:]))) }

// axisAt scales a float that runs from lowest to 1. It clamps first, since
// converting a NaN or an out-of-range float to an integer differs between
// processors, and inputs must not.
func axisAt(e []byte, at int, lowest, scale float64) int {
	v := float64(math.Float32frombits(binary.BigEndian.Uint32(e[at:])))
	if math.IsNaN(v) {
		return 0
	}
	return int(math.Round(min(max(v, lowest), 1) * scale))
}
