package protocol

// Globals writes and reads a library's variables. They are seen as one image, in which
// each region of its memory has a place.
type Globals struct {
	Library string `json:"library"`
	// Anchor is an exported symbol, and AnchorAddress its distance from the library's base.
	Anchor        string   `json:"anchor"`
	AnchorAddress uint64   `json:"anchor_address"`
	Regions       []Region `json:"regions"`

	Write []Patch `json:"write,omitempty"`
	// Read asks for the image.
	Read bool `json:"read,omitempty"`
	// Draw names generators of the C library to take a number from, which changes them.
	Draw []string `json:"draw,omitempty"`
}

// Region is some of a library's memory.
type Region struct {
	// Address is from the library's base, or from the start of the game thread's own variables.
	Address     uint64 `json:"address"`
	ThreadLocal bool   `json:"thread_local,omitempty"`
	Size        int    `json:"size"`
	Offset      int    `json:"offset"` // in the image
}

// Patch is bytes for a place in the image. Those that fall outside every region are dropped.
type Patch struct {
	Offset int    `json:"offset"`
	Bytes  []byte `json:"bytes"`
}

// GlobalValues answers Globals.
type GlobalValues struct {
	Base uint64 `json:"base"`
	// Image leaves out stretches of zeros, which most of a large library's variables are.
	Image []Patch `json:"image,omitempty"`
	// Mapped comes with an image. It lists, in order, the memory whose place differs
	// from one process to the next.
	Mapped []Mapping `json:"mapped,omitempty"`
	// Drawn has a number from each generator that could be found.
	Drawn map[string]int32 `json:"drawn,omitempty"`
}

// Mapping is the addresses from Start up to but not including End.
type Mapping struct {
	Start uint64 `json:"start"`
	End   uint64 `json:"end"`
}
