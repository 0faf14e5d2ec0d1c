package protocol

// Globals asks for a library's variables as they are now.
type Globals struct{}

// GlobalValues answers Globals.
type GlobalValues struct{}
