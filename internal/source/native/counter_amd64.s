#include "textflag.h"

#define READ_INTO_AX \
	RDTSC       \
	SHLQ $32, DX \
	ORQ  DX, AX

TEXT ·readCounter(SB), NOSPLIT, $0-8
	READ_INTO_AX
	MOVQ AX, ret+0(FP)
	RET

GLOBL ·counterForC(SB), NOPTR|RODATA, $8
DATA ·counterForC(SB)/8, $counter<>(SB)

// uint64_t counter(void). System V and Windows both return in AX, and let DX go.
TEXT counter<>(SB), NOSPLIT|NOFRAME, $0
	READ_INTO_AX
	RET

GLOBL ·stackPointerForC(SB), NOPTR|RODATA, $8
DATA ·stackPointerForC(SB)/8, $stackPointer<>(SB)

TEXT stackPointer<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ SP, AX
	RET
