package game

// Control describes one thing that a player works: where it lies in the input,
// and what it may hold. rbbench makes up play that fits, and shows inputs by
// these names. Bytes that no control covers stay zero.
//
//	{Name: "jump", Kind: game.Button, Byte: 0, Bit: 3}
//	{Name: "aim", Kind: game.Range, Byte: 4, Type: game.Float32, Min: 0, Max: 1920}
//	{Name: "weapon", Kind: game.Choice, Byte: 8, Choices: []string{"fist", "bow"}}
type Control struct {
	Name string      `json:"name"`
	Kind ControlKind `json:"kind"`
	// Byte is where it starts in one player's input, and Bit the lowest of its
	// bits, counted from that byte's lowest and on into the bytes that follow.
	Byte int `json:"byte"`
	Bit  int `json:"bit,omitempty"`
	// Type is how its value is stored. Without one, a button is one bit, an axis
	// is an Int8, and the others are a Uint8.
	Type NumberType `json:"type,omitempty"`
	// Bits, if set, packs a whole number into fewer bits than its Type has.
	Bits int `json:"bits,omitempty"`
	// Min and Max bound an axis or a range. If both are 0, a whole number takes
	// every value that fits, a float axis −1 to 1, and a float range 0 to 1.
	Min float64 `json:"min,omitempty"`
	Max float64 `json:"max,omitempty"`
	// Choices name the values of a choice, from Min upwards.
	Choices []string `json:"choices,omitempty"`
	// Menu keeps a control, such as a Start button that also pauses, to the lead-in.
	Menu bool `json:"menu,omitempty"`
}

// ControlKind says how a player works a control.
type ControlKind string

// The kinds of control.
const (
	// Button is 1 while it is held, and otherwise 0.
	Button ControlKind = "button"
	// Axis springs back to rest, as a stick or a trigger does. It rests at 0, or
	// at the bound nearest to 0.
	Axis ControlKind = "axis"
	// Range stays where it was left, as a cursor or an angle does.
	Range ControlKind = "range"
	// Choice is one of some named values.
	Choice ControlKind = "choice"
)

// NumberType is how a control's value is stored. All are little-endian.
type NumberType string

// The types of a control's value.
const (
	Uint8   NumberType = "u8"
	Int8    NumberType = "i8"
	Uint16  NumberType = "u16"
	Int16   NumberType = "i16"
	Uint32  NumberType = "u32"
	Int32   NumberType = "i32"
	Float32 NumberType = "f32"
	Float64 NumberType = "f64"
)

// Turn asks a bot for one player's input in one frame.
type Turn struct {
	Frame, Player int
	// Random is fresh in every turn, and follows from the seed.
	Random uint64
	// Input is for the bot to change. It holds the play that rbbench made up from
	// the controls or for the built-in pad, or else zeros.
	Input []byte
}
