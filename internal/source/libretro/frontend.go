package libretro

import (
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/rbbench/rbbench/internal/source/dl"
)

// The environment's commands, as libretro.h numbers them. The rest are refused.
const (
	experimental = 0x10000

	getCanDupe                 = 3
	setMessage                 = 6
	setPerformanceLevel        = 8
	getSystemDirectory         = 9
	setPixelFormat             = 10
	setInputDescriptors        = 11
	setHWRender                = 14
	getVariable                = 15
	setVariables               = 16
	getVariableUpdate          = 17
	setSupportNoGame           = 18
	getLibretroPath            = 19
	setFrameTimeCallback       = 21
	getInputDeviceCapabilities = 24
	getLogInterface            = 27
	getCoreAssetsDirectory     = 30
	getSaveDirectory           = 31
	setSystemAVInfo            = 32
	setControllerInfo          = 35
	setGeometry                = 37
	oldSetSerializationQuirks  = 44 // with the experimental bit, another command
	getAudioVideoEnable        = 47 | experimental
	getFastForwarding          = 49 | experimental
	getInputBitmasks           = 51 | experimental
	getSavestateContext        = 72 | experimental
	setSerializationQuirks     = 87
)

const (
	enableVideo    = 1
	enableAudio    = 2
	fastSavestates = 4
	fullOutput     = enableVideo | enableAudio | fastSavestates

	contextRollbackNetplay = 3

	quirkMustInitialize    = 1 << 1
	quirkCoreVariableSize  = 1 << 2
	quirkFrontVariableSize = 1 << 3
)

// frameState is what the callbacks read during a frame.
type frameState struct {
	output int32
	ports  [maxPorts]retroPad
}

var shared frameState

// callbacks are the addresses of those that a core calls on every frame.
type callbacks struct{ environment, inputState, audioBatch, discard uintptr }

// frameTimeCallback is struct retro_frame_time_callback.
type frameTimeCallback struct {
	callback  uintptr
	reference int64 // microseconds
}

// frontend answers a core's questions, and notes what it declares.
type frontend struct {
	callbacks                          callbacks
	logCallback                        uintptr
	corePath, systemFolder, saveFolder *byte

	options        options
	log            errorLog
	av             avInfo
	frameTime      frameTimeCallback
	turbo          [maxPorts]uint16 // by port, a bit for each button
	quirks         uint64
	needsNoContent bool
	askedForGPU    bool
}

// attach gives a core the environment callback, through which it declares its options.
func (h *frontend) attach(api entryPoints, path string) {
	dl.AllowCallbacksOnFibers() // many cores emulate on libco's
	shared.output = fullOutput
	h.corePath, h.options.values = cString(path), map[string]*byte{}
	h.logCallback = purego.NewCallback(h.log.print)
	h.callbacks = frameCallbacks(purego.NewCallback(func(command uintptr, data unsafe.Pointer) uintptr {
		if h.answer(uint32(command), data) {
			return 1
		}
		return 0
	}))
	dl.Call(api.setEnvironment, h.callbacks.environment)
}

func (h *frontend) connect(api entryPoints) {
	dl.Call(api.setVideoRefresh, h.callbacks.discard)
	dl.Call(api.setAudioSample, h.callbacks.discard)
	dl.Call(api.setAudioSampleBatch, h.callbacks.audioBatch)
	dl.Call(api.setInputPoll, h.callbacks.discard)
	dl.Call(api.setInputState, h.callbacks.inputState)
}

func (h *frontend) answer(command uint32, data unsafe.Pointer) bool {
	switch command {
	case setPixelFormat, setPerformanceLevel, setControllerInfo, setGeometry, getInputBitmasks:
		return true
	case getCanDupe:
		return put(data, true)
	case getVariableUpdate, getFastForwarding:
		return put(data, false)
	case getAudioVideoEnable:
		return put(data, shared.output)
	case getSavestateContext:
		return put(data, int32(contextRollbackNetplay))
	case getInputDeviceCapabilities:
		return put(data, uint64(1<<deviceJoypad|1<<deviceAnalog))
	case getLibretroPath:
		return put(data, h.corePath)
	case getLogInterface:
		return put(data, h.logCallback)
	case getSystemDirectory, getCoreAssetsDirectory:
		return h.systemFolder != nil && put(data, h.systemFolder)
	case getSaveDirectory:
		return h.saveFolder != nil && put(data, h.saveFolder)
	case setHWRender:
		h.askedForGPU = true
		return false
	}
	return data != nil && h.note(command, data)
}

// note handles the commands that bring data.
func (h *frontend) note(command uint32, data unsafe.Pointer) bool {
	switch command {
	case setVariables:
		h.options.declare((*variable)(data))
	case getVariable:
		v := (*variable)(data)
		v.value = uintptr(unsafe.Pointer(h.options.values[dl.View(v.key)]))
		return v.value != 0
	case setInputDescriptors:
		h.turbo = turboButtons((*inputDescriptor)(data))
	case setSupportNoGame:
		h.needsNoContent = *(*bool)(data)
	case setFrameTimeCallback:
		h.frameTime = *(*frameTimeCallback)(data)
	case setSystemAVInfo:
		h.av = *(*avInfo)(data)
	case setSerializationQuirks, oldSetSerializationQuirks:
		h.quirks = *(*uint64)(data)
		return put(data, h.quirks|quirkFrontVariableSize)
	case setMessage:
		h.log.keep(dl.String(*(*uintptr)(data)))
	default:
		return false
	}
	return true
}

// put writes an answer. A core passes no pointer to ask only whether there is one.
//
// The answer is copied as bytes, because the collector must not inspect what
// the core's memory held before.
func put[T any](data unsafe.Pointer, answer T) bool {
	if size := unsafe.Sizeof(answer); data != nil {
		copy(unsafe.Slice((*byte)(data), size), unsafe.Slice((*byte)(unsafe.Pointer(&answer)), size))
	}
	return true
}
