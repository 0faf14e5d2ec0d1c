package libretro

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
	"github.com/rbbench/rbbench/internal/store/tempdir"
)

const (
	maxContentSize = 2 << 30 // of content that a core takes in memory
	maxBootFrames  = 600     // for a core that cannot save at first
	// A core has so many trials, of so many frames, to show that silence changes nothing.
	trials, trialFrames = 3, 4
)

// systemInfo is struct retro_system_info.
type systemInfo struct {
	name, version, extensions  uintptr
	needFullPath, blockExtract bool
}

// gameInfo is struct retro_game_info.
type gameInfo struct {
	path, data *byte
	size       uintptr
	meta       *byte
}

// avInfo is struct retro_system_av_info.
type avInfo struct {
	geometry        [5]uint32
	fps, sampleRate float64
}

// start loads the content, and plays up to frame 0.
func (c *core) start(setup game.Setup) (game.Game, error) {
	if c.started {
		return nil, errors.New("a libretro core runs one game a process")
	}
	c.started = true
	c.players, c.ramOnly = min(setup.Players, maxPorts), setup.Get(checksumParam.Name) == "ram"
	intro, err := parseIntro(setup.Get(introParam.Name))
	if err != nil {
		return nil, err
	}
	c.host.options.choose(setup)

	// Every process must start from the same blank memory card, and leave
	// nothing behind even if it is killed. So the folder lasts only while the
	// core starts.
	scratch, err := os.MkdirTemp("", "rbbench-core-")
	if err != nil {
		return nil, tempdir.Unusable(err)
	}
	defer os.RemoveAll(scratch)
	system, err := systemFolder(setup.Get(systemParam.Name), scratch)
	if err != nil {
		return nil, err
	}
	c.host.systemFolder, c.host.saveFolder = cString(system), cString(scratch)

	if err := c.load(setup.Content); err != nil {
		return nil, err
	}
	for port := range c.players {
		dl.Call(c.api.setControllerPortDevice, uintptr(port), deviceJoypad) // some cores ignore input until then
	}
	for _, buttons := range intro {
		shared.ports[0].set(game.Pad{Buttons: buttons}, 0)
		c.runFrame()
	}
	shared.ports[0].set(game.Pad{}, 0)
	if err := c.checkSavestates(); err != nil {
		return nil, err
	}
	if setup.Get(turboParam.Name) == "off" {
		c.unused = c.host.turbo
	}
	switch setup.Get(resimulationParam.Name) {
	case "silent":
		c.silent = true
	case "auto":
		if c.silent, err = c.silenceIsExact(); err != nil {
			return nil, err
		}
	}
	c.fps = c.host.av.fps
	spec := game.Spec{Step: c.step, Save: c.save, Load: c.restore}
	if c.ramOnly {
		if len(c.ram()) == 0 {
			return nil, errors.New("the core does not show its main RAM: leave out checksum=ram")
		}
		spec.Checksum = c.hashRAM
	}
	return game.New(spec)
}

func systemFolder(chosen, fallback string) (string, error) {
	if chosen == "" {
		return fallback, nil
	}
	if info, err := os.Stat(chosen); err != nil || !info.IsDir() {
		return "", fmt.Errorf("system is %q, which is not a folder: want the one that holds the core's BIOS files", chosen)
	}
	return filepath.Abs(chosen)
}

func (c *core) load(content string) error {
	dl.Call(c.api.init)
	c.host.connect(c.api)
	var loaded uintptr
	switch {
	case content != "":
		if err := c.readContent(content); err != nil {
			return err
		}
		loaded = dl.Call(c.api.loadGame, uintptr(unsafe.Pointer(&c.content)))
	case c.host.needsNoContent:
		loaded = dl.Call(c.api.loadGame, 0)
	default:
		return fmt.Errorf("the core needs content: name %s with --content", c.wantedContent())
	}
	switch {
	case isTrue(loaded):
		dl.Call(c.api.getSystemAVInfo, uintptr(unsafe.Pointer(&c.host.av))) // some cores finish starting here
		return nil
	case c.host.askedForGPU:
		return errors.New("the core needs OpenGL, Vulkan or Direct3D, and rbbench has no display: choose its software renderer with --set, or use another core")
	case content == "":
		return fmt.Errorf("the core did not start without content%s: name %s with --content", c.host.log.quote(), c.wantedContent())
	}
	return fmt.Errorf("the core rejected %s%s: want %s, unpacked; if it needs a BIOS, add --set system=FOLDER", content, c.host.log.quote(), c.wantedContent())
}

func (c *core) readContent(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("cannot read the content: %w", err)
	}
	c.content.path = cString(path)
	switch {
	case c.info.needFullPath:
		return nil
	case !info.Mode().IsRegular() || info.Size() == 0:
		return fmt.Errorf("%s is empty or not a file: want %s", path, c.wantedContent())
	case info.Size() > maxContentSize:
		return fmt.Errorf("%s is over %d GiB: want %s", path, maxContentSize>>30, c.wantedContent())
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("cannot read the content: %w", err)
	}
	c.content.data, c.content.size = unsafe.SliceData(data), uintptr(len(data))
	return nil
}

func (c *core) wantedContent() string {
	extensions := dl.String(c.info.extensions)
	if extensions == "" {
		return "a game's file"
	}
	return "a game's file (." + strings.ReplaceAll(extensions, "|", ", .") + ")"
}

// checkSavestates finds out before the run whether the core can be rolled back.
func (c *core) checkSavestates() error {
	state, err := c.trySave(nil)
	for frame := 0; err != nil && c.host.quirks&quirkMustInitialize != 0 && frame < maxBootFrames; frame++ {
		c.runFrame()
		state, err = c.trySave(nil)
	}
	if err == nil {
		err = c.restore(state)
	}
	if err != nil {
		return fmt.Errorf("the core cannot serialise, so it cannot be rolled back: %w%s: use a core with savestates, or let this one boot first with --set intro=60", err, c.host.log.quote())
	}
	return nil
}

// silenceIsExact finds out whether the core's state is the same without video
// and audio. One match is enough, since a timestamp can spoil a trial.
func (c *core) silenceIsExact() (bool, error) {
	for range trials {
		if exact, err := c.trySilence(); exact || err != nil {
			return exact, err
		}
	}
	fmt.Fprintln(os.Stderr, "the core's state differs without video and audio: resimulated frames keep both")
	return false, nil
}

// trySilence plays a few frames each way, and returns to where it began.
func (c *core) trySilence() (bool, error) {
	start, err := c.trySave(nil)
	if err != nil {
		return false, err
	}
	var ends [2][]byte
	for i, output := range []int32{fastSavestates, fullOutput} {
		shared.output = output
		for range trialFrames {
			c.runFrame()
		}
		c.stateSize = 0
		if ends[i], err = c.trySave(nil); err != nil {
			return false, err
		}
		if c.ramOnly {
			ends[i] = bytes.Clone(c.ram())
		}
		if err := c.restore(start); err != nil {
			return false, err
		}
	}
	return bytes.Equal(ends[0], ends[1]), nil
}
