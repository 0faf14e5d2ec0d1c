//go:build unix

#include "textflag.h"

GLOBL ·fillStack(SB), NOPTR|RODATA, $8
DATA ·fillStack(SB)/8, $fill<>(SB)

// fill sets the R1 bytes below the stack pointer to R0.
TEXT fill<>(SB), NOSPLIT|NOFRAME, $0
	MOVD RSP, R2

next:
	MOVB.W R0, -1(R2)
	SUBS   $1, R1
	BNE    next
	RET
