//go:build unix

#include "textflag.h"

GLOBL ·fillStack(SB), NOPTR|RODATA, $8
DATA ·fillStack(SB)/8, $fill<>(SB)

// fill sets the SI bytes below the stack pointer to DI.
TEXT fill<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ DI, AX
	MOVQ SI, CX
	MOVQ SP, DI
	SUBQ CX, DI
	REP; STOSB
	RET
