# make JOLT=FOLDER builds the example against the Jolt in FOLDER.
JOLT ?= ../../build/jolt
OUT ?= .
CXXFLAGS ?= -O2 -g -fno-omit-frame-pointer -Wall -Wextra

include jolt.mk

$(OUT)/libcollapse.so: collapse.cpp jolt_game.h jolt.mk
	$(CXX) -shared -fPIC $(CXXFLAGS) $(JOLT_FLAGS) -I../../include $< $(JOLT_LIBS) -o $@
