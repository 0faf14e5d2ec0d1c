#include "textflag.h"

GLOBL ·liftStackGuard(SB), NOPTR|RODATA, $8
DATA ·liftStackGuard(SB)/8, $lift<>(SB)

// In a call to C, the current goroutine is the thread's g0. This zeroes its stack.lo,
// stackguard0 and stackguard1, whose offsets the compiler and cgo also rely on.
TEXT lift<>(SB), NOSPLIT|NOFRAME, $0
	MOVD ZR, 0(g)
	MOVD ZR, 16(g)
	MOVD ZR, 24(g)
	RET
