#include "textflag.h"

GLOBL ·switchStack(SB), NOPTR|RODATA, $8
DATA ·switchStack(SB)/8, $callOn<>(SB)

// A C function of six arguments: four to pass on, the function in R8, and the stack in R9.
TEXT callOn<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ SP, AX
	LEAQ -64(R9), SP
	MOVQ AX, 0(SP)
	MOVQ BX, 8(SP)
	MOVQ BP, 16(SP)
	MOVQ R12, 24(SP)
	MOVQ R13, 32(SP)
	MOVQ R14, 40(SP)
	MOVQ R15, 48(SP)

	// The stack protector's value is random in each process, and stays behind on the stack.
	MOVQ 0x28(FS), AX
	MOVQ AX, 56(SP)
	MOVQ $0x5bd1e9953c6ef300, AX
	MOVQ AX, 0x28(FS)

	MOVQ R8, R11
	XORL BX, BX
	XORL BP, BP
	XORL R12, R12
	XORL R13, R13
	XORL R14, R14
	XORL R15, R15
	XORL AX, AX
	XORL R8, R8
	XORL R9, R9
	XORL R10, R10
	XORPS X0, X0
	XORPS X1, X1
	XORPS X2, X2
	XORPS X3, X3
	XORPS X4, X4
	XORPS X5, X5
	XORPS X6, X6
	XORPS X7, X7
	XORPS X8, X8
	XORPS X9, X9
	XORPS X10, X10
	XORPS X11, X11
	XORPS X12, X12
	XORPS X13, X13
	XORPS X14, X14
	XORPS X15, X15
	CALL R11

	MOVQ 56(SP), CX
	MOVQ CX, 0x28(FS)
	MOVQ 8(SP), BX
	MOVQ 16(SP), BP
	MOVQ 24(SP), R12
	MOVQ 32(SP), R13
	MOVQ 40(SP), R14
	MOVQ 48(SP), R15
	MOVQ 0(SP), SP
	RET
