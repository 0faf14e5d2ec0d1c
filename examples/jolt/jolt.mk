# How to compile against conda-forge's Jolt, which is installed in $(JOLT).
# The definitions and instruction sets must be those of the library itself, as
# listed in $(JOLT)/lib/cmake/Jolt/JoltConfig.cmake for its Distribution build.
JOLT_DEFINES := -DNDEBUG -DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM \
	-DJPH_USE_AVX2 -DJPH_USE_AVX -DJPH_USE_SSE4_1 -DJPH_USE_SSE4_2 -DJPH_USE_LZCNT -DJPH_USE_TZCNT -DJPH_USE_F16C
JOLT_FLAGS = -std=c++17 $(JOLT_DEFINES) -mavx2 -mbmi -mpopcnt -mlzcnt -mf16c -mfpmath=sse -ffp-contract=off \
	-pthread -isystem $(JOLT)/include
JOLT_LIBS = $(JOLT)/lib/libJolt.so -Wl,-rpath,$(abspath $(JOLT))/lib
