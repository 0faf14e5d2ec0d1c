package rbbench

import _ "unsafe" // for go:linkname

// Wine 8 lacks the call with which Go first tries to remove a file, and answers with
// an error that Go does not expect. This has Go remove files as on older Windows.
//
//go:linkname removeAsOnOlderWindows internal/syscall/windows.TestDeleteatFallback
var removeAsOnOlderWindows bool

func init() { removeAsOnOlderWindows = true }
