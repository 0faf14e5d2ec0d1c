// Package libretro runs a libretro core as a game, with no window or sound.
//
// The API has no context pointers, so a process holds one core, and calls it
// from one thread.
package libretro

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unsafe"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
)

const (
	apiVersion = 1
	players    = 2
)

// The parameters that every core has, besides its own options.
var (
	introParam = game.Param{
		Name:        "intro",
		Description: "frames to wait and buttons to tap before frame 0, such as 120,start,60",
	}
	checksumParam = game.Param{
		Name: "checksum", Default: "state", Choices: []string{"state", "ram"},
		Description: "what must match: the whole savestate, or the console's main RAM",
	}
	resimulationParam = game.Param{
		Name: "resimulation", Default: "auto", Choices: []string{"auto", "silent", "full"},
		Description: "whether the core may skip video and audio on resimulated frames",
	}
	turboParam = game.Param{
		Name: "turbo", Default: "off", Choices: []string{"off", "on"},
		Description: "whether to press the buttons that the core labels as turbo",
	}
	systemParam = game.Param{Name: "system", Description: "the folder that holds the core's BIOS files"}
)

// Recognise reports whether lib means to be a core. One that lacks some of
// the API still does, so that Workload can say what is missing.
func Recognise(lib *dl.Library) bool {
	return lib.Symbol("retro_api_version") != 0 || lib.Symbol("retro_run") != 0
}

// Workload describes the core in lib, which was loaded from path. It loads no
// content.
func Workload(lib *dl.Library, path string) (game.Workload, error) {
	api, err := findEntryPoints(lib)
	if err != nil {
		return game.Workload{}, fmt.Errorf("%s: %w", path, err)
	}
	c := &core{api: api}
	current = c
	dl.Call(api.getSystemInfo, uintptr(unsafe.Pointer(&c.info)))
	c.host.attach(api, path)
	file := filepath.Base(path)
	return game.Workload{
		Name:        strings.TrimSuffix(file, filepath.Ext(file)),
		Description: strings.Join(strings.Fields(dl.String(c.info.name)+" "+dl.String(c.info.version)), " ") + ", a libretro core",
		Players:     players,
		InputSize:   game.PadSize,
		Params:      append([]game.Param{introParam, checksumParam, resimulationParam, turboParam, systemParam}, c.host.options.declared...),
		New:         c.start,
	}, nil
}

// entryPoints are the addresses of the core's functions.
type entryPoints struct {
	apiVersion, getSystemInfo, getSystemAVInfo, init, loadGame, run uintptr
	serializeSize, serialize, unserialize                           uintptr
	getMemoryData, getMemorySize, setControllerPortDevice           uintptr
	setEnvironment, setVideoRefresh, setInputPoll, setInputState    uintptr
	setAudioSample, setAudioSampleBatch                             uintptr
}

func findEntryPoints(lib *dl.Library) (entryPoints, error) {
	var missing []string
	find := func(name string) uintptr {
		address := lib.Symbol(name)
		if address == 0 {
			missing = append(missing, name)
		}
		return address
	}
	api := entryPoints{
		apiVersion:              find("retro_api_version"),
		getSystemInfo:           find("retro_get_system_info"),
		getSystemAVInfo:         find("retro_get_system_av_info"),
		init:                    find("retro_init"),
		loadGame:                find("retro_load_game"),
		run:                     find("retro_run"),
		serializeSize:           find("retro_serialize_size"),
		serialize:               find("retro_serialize"),
		unserialize:             find("retro_unserialize"),
		getMemoryData:           find("retro_get_memory_data"),
		getMemorySize:           find("retro_get_memory_size"),
		setControllerPortDevice: find("retro_set_controller_port_device"),
		setEnvironment:          find("retro_set_environment"),
		setVideoRefresh:         find("retro_set_video_refresh"),
		setInputPoll:            find("retro_set_input_poll"),
		setInputState:           find("retro_set_input_state"),
		setAudioSample:          find("retro_set_audio_sample"),
		setAudioSampleBatch:     find("retro_set_audio_sample_batch"),
	}
	if api.apiVersion != 0 {
		if version := uint32(dl.Call(api.apiVersion)); version != apiVersion {
			return api, fmt.Errorf("the core has libretro API version %d: want a build for version %d", version, apiVersion)
		}
	}
	if len(missing) > 0 {
		return api, errors.New("the core lacks " + strings.Join(missing, ", ") + `: export every function of libretro.h, as extern "C"`)
	}
	return api, nil
}

// isTrue reads a C bool, which defines only the low byte of a result.
func isTrue(result uintptr) bool { return byte(result) != 0 }

// cString returns s with a terminator. Whoever hands it to the core must keep it.
func cString(s string) *byte { return &append([]byte(s), 0)[0] }
