package result

import "time"

// Settings is everything that decided what a run did.
type Settings struct {
	// Source is the workload: a name, a model's path as it was given, a
	// library's full path, or a program's command on one line.
	Source string `json:"source"`
	// Command is the words that start a game that is its own program, and CommandDir
	// the full path of the folder that it ran in.
	Command    []string `json:"command,omitempty"`
	CommandDir string   `json:"command_dir,omitempty"`
	// WarmUp is how many ticks a program with a JIT played over and over, untimed,
	// before it went back to its start.
	WarmUp int `json:"warm_up_ticks,omitempty"`

	Content string    `json:"content,omitempty"` // the full path
	Params  []Setting `json:"params,omitempty"`
	// Resolved has the value in force of each parameter that is set to a word such as "preset".
	Resolved  []Setting `json:"resolved_params,omitempty"`
	Seed      uint64    `json:"seed"`
	Players   int       `json:"players"`
	InputSize int       `json:"input_size"`
	// Controls describe the input, each as --control takes it. ControlsGiven says that
	// they came from the flags or the config file, and not from the game.
	Controls      []string `json:"controls,omitempty"`
	ControlsGiven bool     `json:"controls_given,omitempty"`
	// Bot says that the game's bot played.
	Bot    bool   `json:"bot,omitempty"`
	Inputs string `json:"inputs,omitempty"` // the recording's file name; empty for seeded inputs
	// InputsPath is the recording's path as it was given.
	InputsPath string `json:"inputs_path,omitempty"`
	// FirstFrame is the recording's own number for frame 0. With a State it is 0, as the
	// game then has the recording's numbers.
	FirstFrame int `json:"first_frame,omitempty"`
	// State is the name of the file that the game's first state came from, if any, and
	// StateHash identifies its bytes. StatePath is empty if that file is the recording.
	State     string `json:"state,omitempty"`
	StatePath string `json:"state_path,omitempty"`
	StateHash string `json:"state_hash,omitempty"`
	// StartFrame is the first frame that the game played. LeadIn frames from there on
	// came before tick 0, untimed.
	StartFrame int `json:"start_frame,omitempty"`
	LeadIn     int `json:"lead_in,omitempty"`

	Ticks    int     `json:"ticks"`
	Rollback int     `json:"rollback"`
	Save     string  `json:"save"` // the strategy: "all", "confirmed" or "speculative"
	Rate     float64 `json:"rate"`
	Budget   int64   `json:"budget_ns"` // for the longest tick; 0 is off
	Workers  int     `json:"workers"`
	Paced    bool    `json:"paced"`
	// Recorded says that the rollbacks were the recording's own; Rollback is
	// then the deepest of them.
	Recorded bool `json:"recorded,omitempty"`
	// Net is the modelled network, as --net takes it; Rollback is then its window.
	Net string `json:"net,omitempty"`
	// NetPreset is the same as a preset and the keys that differ, if that is shorter.
	NetPreset   string       `json:"net_preset,omitempty"`
	Speculative *Speculative `json:"speculative,omitempty"`
	Effects     EffectPolicy `json:"effects,omitempty"`
	// Snapshot is "memory" if rbbench saved a library's memory itself, and else empty.
	Snapshot string `json:"snapshot,omitempty"`
	// SnapshotTypes are the types of the parts' bytes, as --snapshot-type takes them.
	SnapshotTypes []string `json:"snapshot_types,omitempty"`
	// Ignore lists the fields and byte ranges left out of the checksums.
	Ignore   []string `json:"ignore,omitempty"`
	NoVerify bool     `json:"no_verify,omitempty"`
	Pause    string   `json:"pause"` // "replay", "live" or "off"
	// Timeout is how long one step could take, or 0 for the default.
	Timeout int64 `json:"timeout_ns,omitempty"`
}

// FrameOf returns the frame that is new in a tick. Ticks always count from 0.
func (s Settings) FrameOf(tick int) int { return s.StartFrame + s.LeadIn + tick }

// Speculative holds the deepest ticks that make each speculative save, or -1
// for none.
type Speculative struct {
	Midpoint int `json:"midpoint"`
	Last     int `json:"last"`
}

// Setting is a named value: a parameter or a build setting.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Build identifies the program that ran the game.
type Build struct {
	Program string `json:"program"`        // the executable's file name
	Hash    string `json:"hash,omitempty"` // of the executable
	// LibraryHash identifies the game, if that is a library.
	LibraryHash string `json:"library_hash,omitempty"`
	// CommandHash identifies a game that is its own program, by the files that its
	// command names. It does not cover others that those load.
	CommandHash string    `json:"command_hash,omitempty"`
	Version     string    `json:"rbbench"`
	Go          string    `json:"go"`
	Module      string    `json:"module,omitempty"`
	Commit      string    `json:"commit,omitempty"`
	Committed   time.Time `json:"committed,omitzero"`
	Modified    bool      `json:"modified,omitempty"`
	// FromCheckout says that Commit is the game's own, as git gave it. Otherwise it
	// is Go's stamp on the program, which says nothing of a library or a model.
	FromCheckout bool      `json:"from_checkout,omitempty"`
	Settings     []Setting `json:"settings,omitempty"` // compiler flags, GOAMD64, GOGC and the like
}

// Machine is where a run took place.
type Machine struct {
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	CPU   string `json:"cpu,omitempty"`
	Cores int    `json:"cores"`
	// CPUQuota is a container's limit in CPUs, if it is less than the cores.
	CPUQuota float64 `json:"cpu_quota,omitempty"`
}
