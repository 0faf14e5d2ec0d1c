#include "go_asm.h"
#include "textflag.h"

DATA ·exceptionHandler+0(SB)/8, $noteException<>(SB)
GLOBL ·exceptionHandler(SB), NOPTR, $8

// LONG noteException(EXCEPTION_POINTERS *exception)
//
// Windows calls it on the thread that failed. That may be a thread or a fiber of
// the game's own, or have no stack left, so Go could not run there. The argument
// comes in CX, and the result goes in AX.
TEXT noteException<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ ·lastException(SB), DX
	MOVQ 0(CX), AX                 // ExceptionRecord
	MOVL 0(AX), CX                 // its ExceptionCode
	MOVQ CX, Exception_Code(DX)
	MOVQ 16(AX), CX                // its ExceptionAddress
	MOVQ CX, Exception_Address(DX)
	XORL AX, AX                    // EXCEPTION_CONTINUE_SEARCH
	RET
