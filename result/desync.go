package result

// Diagnosis is the kind of mistake behind a desync.
type Diagnosis string

// The diagnoses.
const (
	// UnsavedState is gameplay state that a restore does not bring back.
	UnsavedState Diagnosis = "unsaved-state"
	// Nondeterminism is a difference between two runs that do just the same.
	Nondeterminism Diagnosis = "nondeterminism"
	// MissingDependency is a result that depends on the order of tasks or parts.
	MissingDependency Diagnosis = "missing-dependency"
	// RenderOnlyState is gameplay that depends on whether a frame is rendered,
	// resimulated or confirmed.
	RenderOnlyState Diagnosis = "render-only-state"
	// SaveChangesState and ChecksumChangesState are games whose state is altered by
	// being saved, or hashed.
	SaveChangesState     Diagnosis = "save-changes-state"
	ChecksumChangesState Diagnosis = "checksum-changes-state"
	// WrongSnapshot is a load that gave another frame's state.
	WrongSnapshot Diagnosis = "wrong-snapshot"
	// InertBytes are saved bytes that differ but never affect play: padding, addresses
	// or the order of a map. They fail a verification, and no timed run.
	InertBytes Diagnosis = "inert-bytes"
	// EffectsDiffer is a game whose state is right, but whose effects under rollback are
	// not the straight run's.
	EffectsDiffer Diagnosis = "effects-differ"
	// DifferentBuild is a game that agrees with itself, but not with a recording
	// or a result that another build or machine made.
	DifferentBuild Diagnosis = "different-build"
	// InputsDiffer is two peers that confirmed different inputs for a frame.
	InputsDiffer Diagnosis = "inputs-differ"
	// Undiagnosed is a desync that did not come back when it was looked for.
	Undiagnosed Diagnosis = "undiagnosed"
)

// Desync says where a run first differed from a straight run, and why.
type Desync struct {
	// Frame is the first frame whose step gave a different state, and Tick the
	// tick in which it did.
	Frame int `json:"frame"`
	Tick  int `json:"tick"`
	// Check is the one of a [Verification]'s checks that found it.
	Check     string    `json:"check,omitempty"`
	Diagnosis Diagnosis `json:"diagnosis"`
	Evidence  string    `json:"evidence"` // why it is that, and what to look for
	// AlsoPossible lists other causes that fit the same evidence.
	AlsoPossible []string `json:"also_possible,omitempty"`
	// Cure is the arguments that leave inert bytes out of the comparison, if any can.
	Cure []string `json:"cure,omitempty"`
	// AfterLoad says that the state differed already when the snapshot before
	// Frame had been loaded. The differences are then of that moment.
	AfterLoad bool `json:"after_load,omitempty"`

	// Task is the first after which the states differed. For a missing
	// dependency, it gives another result if it runs before OtherTask.
	Task      string `json:"task,omitempty"`
	OtherTask string `json:"other_task,omitempty"`
	Fencepost string `json:"fencepost,omitempty"` // the first that differed

	// Inputs are the true ones of Frame, for the first players who touch anything.
	Inputs []Input `json:"inputs,omitempty"`

	// Peers, if set, names the two players' clips whose values stand as the expected and
	// the actual ones.
	Peers []string `json:"peers,omitempty"`

	Parts []PartDiff `json:"parts,omitempty"`
	// Fields come from the game's dump, the likeliest cause first. MoreFields counts
	// those that are not in the list, even if an entry stands for them.
	Fields     []FieldDiff `json:"fields,omitempty"`
	MoreFields int         `json:"more_fields,omitempty"`
	// Effects are those that differ: what the straight run asked for in Frame, and what
	// this one did.
	Effects []FieldDiff `json:"effects,omitempty"`
	// Globals are a library's variables that differ and that no load restores, the
	// likeliest cause first. MoreGlobals counts those left out.
	Globals     []Global `json:"globals,omitempty"`
	MoreGlobals int      `json:"more_globals,omitempty"`
	// Imports are the random number generators and clocks that the game takes from other
	// libraries, and that could explain the desync.
	Imports []string `json:"imports,omitempty"`

	// States are the files that hold the two states, and Recording one that
	// leads to the desync.
	States    []string `json:"states,omitempty"`
	Recording string   `json:"recording,omitempty"`
	// Reproduce is the arguments of a command that finds it again, once
	// "--inputs" and the path of Recording, if there is one, are added.
	Reproduce []string `json:"reproduce,omitempty"`

	// StraightChecksum is the straight run's final checksum.
	StraightChecksum string `json:"straight_checksum"`
}

// Desynced reports whether the game's play differed from a straight run's. That is so of
// any Desync but one of [InertBytes].
func (r *Result) Desynced() bool { return r.Desync != nil && r.Desync.Diagnosis != InertBytes }

// PartDiff is how one part's saved bytes differ. The straight run's are the
// expected ones.
type PartDiff struct {
	Name string `json:"name"`
	// Type is the struct after which the ranges are named, if any.
	Type          string `json:"type,omitempty"`
	ExpectedBytes int    `json:"expected_bytes"`
	ActualBytes   int    `json:"actual_bytes"`
	// Ranges has the likeliest cause first. MoreRanges counts those that are not in the
	// list, even if an entry stands for them.
	Ranges     []ByteRange `json:"ranges"`
	MoreRanges int         `json:"more_ranges,omitempty"`
}

// ByteRange is the bytes from From up to but not including To. Expected and
// Actual are the first of them, in hex.
type ByteRange struct {
	From     int    `json:"from"`
	To       int    `json:"to"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	// Count, if set, makes this the first of so many ranges that are alike, and End is
	// where the last of them ends. Stride is set if they come at even steps.
	Count  int `json:"count,omitempty"`
	End    int `json:"end,omitempty"`
	Stride int `json:"stride,omitempty"`
	// Field is what the bytes belong to by the debug information, and Holds is
	// "padding" or "pointer" where that is what they are.
	Field *FieldDiff `json:"field,omitempty"`
	Holds string     `json:"holds,omitempty"`
}

// FieldDiff is a field of the dump. A value is "(absent)" where one state
// lacks the field.
type FieldDiff struct {
	Name     string `json:"name"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	// Count, if set, makes this the first of so many fields that differ and that match
	// Pattern, such as pixels[*].
	Count   int    `json:"count,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	// Before says that the field differed before the frame already, which no mere
	// consequence does.
	Before bool `json:"before,omitempty"`
}

// Global is a variable of a library, or one member of it.
type Global struct {
	// Name has its scopes, as in think::calls. Without a symbol it is the library's name
	// and an offset. File and Line are empty without debug information.
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Member is the path of what differs within it, such as ai.units[3].seed. Count and
	// Pattern are as a [FieldDiff]'s.
	Member  string `json:"member,omitempty"`
	Count   int    `json:"count,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	// Expected and Actual are its values before the frame, or for a [RoleLate] after it.
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	Role     Role   `json:"role,omitempty"` // empty if it was not tested
}

// Role is what a variable has to do with a desync.
type Role string

// The roles.
const (
	// RoleCause is a variable whose actual value makes the straight run go wrong too.
	RoleCause Role = "cause"
	// RoleHarmless is one whose actual value changed nothing in the frames that followed.
	RoleHarmless Role = "harmless"
	// RoleLate is one that differs only after the frame.
	RoleLate Role = "late"
)

// Verification lists what verify compared. A result that has one has no
// timings: its Ticks counts the frames compared, and its Series is empty.
type Verification struct {
	Checks []VerifyCheck `json:"checks"`
}

// VerifyCheck is one way of running the game that must match a straight run.
type VerifyCheck struct {
	// Name is "repeat", "unobserved", "order", "rollback", "mispredict", "fresh",
	// "workers", "effects", "recording" or "peers".
	Name string `json:"name"`
	// Verdict is empty if the check was skipped, and inconclusive if the match
	// was too short for it.
	Verdict Verdict `json:"verdict,omitempty"`
	// Reason says what was compared, where it differed, or why it was skipped.
	Reason string `json:"reason"`
}
