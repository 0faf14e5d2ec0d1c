#include "textflag.h"
#include "go_asm.h"

GLOBL ·trampoline(SB), NOPTR|RODATA, $8
DATA ·trampoline(SB)/8, $enterC<>(SB)

// enterC is a C function of a *callFrame. A callback into Go may move the
// goroutine's stack, so the frame is found again by its distance from the top.
// With the saved frame pointer, 16 bytes of locals keep the stack aligned.
TEXT enterC<>(SB), NOSPLIT, $16
	CALL _cgo_topofstack(SB)
	SUBQ DI, AX
	MOVQ AX, 0(SP)

	MOVQ callFrame_fn(DI), R10
	MOVQ (callFrame_args+8)(DI), SI
	MOVQ (callFrame_args+16)(DI), DX
	MOVQ (callFrame_args+24)(DI), CX
	MOVQ (callFrame_args+32)(DI), R8
	MOVQ (callFrame_args+40)(DI), R9
	MOVQ (callFrame_args+0)(DI), DI
	XORL AX, AX // no vector arguments, should the function be variadic
	CALL R10

	MOVQ AX, 8(SP)
	CALL _cgo_topofstack(SB)
	SUBQ 0(SP), AX
	MOVQ 8(SP), DX
	MOVQ DX, callFrame_result(AX)
	XORL AX, AX
	RET

GLOBL ·entrance(SB), NOPTR|RODATA, $8
DATA ·entrance(SB)/8, $enterGo<>(SB)

// enterGo is a C function of one argument. It goes on as cgo's exports do, with
// crosscall2(code of receiver, argument, 0, 0).
TEXT enterGo<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ DI, SI
	MOVQ ·receiver(SB), DI
	MOVQ (DI), DI
	XORL DX, DX
	XORL CX, CX
	JMP  crosscall2(SB)
