//go:build !windows

#include "go_asm.h"
#include "textflag.h"

// System V: arguments come in DI, SI, DX and CX, and the result goes in AX.

DATA ·stubs+callbacks_environment(SB)/8, $environment<>(SB)
DATA ·stubs+callbacks_inputState(SB)/8, $inputState<>(SB)
DATA ·stubs+callbacks_audioBatch(SB)/8, $audioBatch<>(SB)
DATA ·stubs+callbacks_discard(SB)/8, $discard<>(SB)
GLOBL ·stubs(SB), NOPTR, $callbacks__size

// bool environment(unsigned command, void *data)
TEXT environment<>(SB), NOSPLIT|NOFRAME, $0
	MOVL  $1, AX
	TESTQ SI, SI
	JZ    slow
	CMPL  DI, $const_getVariableUpdate
	JEQ   no
	CMPL  DI, $const_getAudioVideoEnable
	JEQ   output
	CMPL  DI, $const_getSavestateContext
	JEQ   context
	CMPL  DI, $const_getFastForwarding
	JEQ   no

slow:
	MOVQ ·slowEnvironment(SB), AX
	JMP  AX

no:
	MOVB $0, (SI)
	RET

output:
	MOVL ·shared+frameState_output(SB), CX
	MOVL CX, (SI)
	RET

context:
	MOVL $const_contextRollbackNetplay, (SI)
	RET

// int16_t inputState(unsigned port, unsigned device, unsigned index, unsigned id)
// It does what retroPad.read does.
TEXT inputState<>(SB), NOSPLIT|NOFRAME, $0
	XORL  AX, AX
	CMPL  DI, $const_maxPorts
	JCC   done
	IMUL3L $retroPad__size, DI, DI
	LEAQ  ·shared+frameState_ports(SB), R8
	ADDQ  DI, R8
	MOVL  CX, CX
	CMPB  SI, $const_deviceJoypad
	JEQ   joypad
	CMPB  SI, $const_deviceAnalog
	JNE   done
	CMPL  DX, $const_analogIndexes
	JCC   done
	CMPL  CX, $const_retroButtons
	JCC   done
	IMUL3L $const_retroButtons, DX, DX
	ADDL  DX, CX
	MOVWLSX retroPad_analog(R8)(CX*2), AX
	RET

joypad:
	MOVWLSX retroPad_buttons(R8), DX
	CMPL    CX, $const_joypadMask
	JEQ     mask
	CMPL    CX, $const_retroButtons
	JCC     done
	BTL     CX, DX
	SETCS   AX
	RET

mask:
	MOVL DX, AX

done:
	RET

// size_t audioBatch(const int16_t *samples, size_t frames)
TEXT audioBatch<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ SI, AX
	RET

TEXT discard<>(SB), NOSPLIT|NOFRAME, $0
	RET
