package native

// These mirror include/rbbench.h, field for field. Addresses are uintptr, which
// the collector ignores: whoever stores a Go address keeps its object alive.

const (
	abiVersion  = 1
	entrySymbol = "rbbench_entry"
	failed      = ^uintptr(0)
)

type cSetting struct{ name, value uintptr }

type cSetup struct {
	size, players uint32
	seed          uint64
	content       uintptr
	settings      uintptr
	settingCount  uintptr
}

type cFrame struct {
	size, players                      uint32
	number                             int64
	inputs                             uintptr
	inputSize                          uint32
	resimulating, confirmed, verifying bool
	_                                  uint8
	host, report                       uintptr
	log                                uintptr
	logLimit                           uint64
	allocate, readClock, threadID      uintptr
}

type cParam struct {
	name, description, defaultValue, choices uintptr
	min, max                                 int64
}

type cControl struct {
	name            uintptr
	kind, byte      uint32
	number          uint32 `c:"type"`
	bit, bits, menu uint32
	min, max        float64
	choices         uintptr
}

type cTurn struct {
	size, player     uint32
	frame            int64
	random           uint64
	input, inputSize uintptr
}

type cTask struct {
	name, run, after, exclusive      uintptr
	priority                         int32
	when                             uint32
	count, runRange, chunks, context uintptr
}

type cPart struct {
	name, save, load, context uintptr
	cosmetic                  uint64
}

type cVersion struct {
	abi, gameSize, paramSize, taskSize, partSize uint32

	controlSize uint32 `c:"reserved"`
}

type cGame struct {
	version                   cVersion
	name, description         uintptr
	players, inputSize        uint32
	params, paramCount        uintptr
	create, step, save, load  uintptr
	tasks, taskCount          uintptr
	parts, partCount          uintptr
	fixUp, saveSlot, loadSlot uintptr
	checksum, dump            uintptr
	rate                      float64
	playersParam              uintptr
	noRollback                uint64
	controls, controlCount    uintptr
	bot                       uintptr
}

type cEffect struct {
	name          uintptr
	id            uint64
	frames        int32
	at            [3]float32
	confirmedOnly uint64
}

// The kinds of cEvent and cRecord.
const (
	beginZone = iota + 1
	endZone
	fencepost
	startEffect
	stopEffect
	observe
)

type cEvent struct {
	_, kind    uint32
	host, name uintptr
	value      uint64
	effect     uintptr
}

type cLog struct {
	capacity, claimed, end uint64
	next                   uintptr
}

const (
	noBlock   = 1
	logGrowth = 4
)

type cRecord struct {
	size, kind, thread uint32
	zone               int32
	value              uint64
	stack, previous    uintptr
}
