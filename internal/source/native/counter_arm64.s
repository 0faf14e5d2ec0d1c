#include "textflag.h"

// Without the barrier, the counter may be read ahead of earlier instructions.
#define READ_INTO_R0 \
	ISB $15 \
	MRS CNTVCT_EL0, R0

TEXT ·readCounter(SB), NOSPLIT, $0-8
	READ_INTO_R0
	MOVD R0, ret+0(FP)
	RET

GLOBL ·counterForC(SB), NOPTR|RODATA, $8
DATA ·counterForC(SB)/8, $counter<>(SB)

// uint64_t counter(void)
TEXT counter<>(SB), NOSPLIT|NOFRAME, $0
	READ_INTO_R0
	RET

GLOBL ·stackPointerForC(SB), NOPTR|RODATA, $8
DATA ·stackPointerForC(SB)/8, $stackPointer<>(SB)

TEXT stackPointer<>(SB), NOSPLIT|NOFRAME, $0
	MOVD RSP, R0
	RET
