# Builds the native scenes: make $(OUT)/ENGINE-SCENE.so, with OUT and JOLT as the score sets them.
ROOT := ../../..
JOLT ?= $(ROOT)/build/jolt
OUT ?= $(ROOT)/build/score
EXAMPLE := $(ROOT)/examples/jolt
FLAGS := -shared -fPIC -O2 -g -fno-omit-frame-pointer -Wall -Wextra -Werror -I$(ROOT)/include

include $(EXAMPLE)/jolt.mk

# The Jolt example is a scene too.
VPATH := jolt:$(EXAMPLE)

.PHONY: lint always
lint:
	cppcheck --quiet --error-exitcode=1 --enable=warning,style,performance,portability --inline-suppr \
		-I$(ROOT)/include -I$(EXAMPLE) --suppress='*:*/include/rbbench.h' chipmunk jolt $(EXAMPLE)
	$(CC) -fsyntax-only $(FLAGS) chipmunk/*.c
	$(CXX) -fsyntax-only $(FLAGS) $(JOLT_FLAGS) -I$(EXAMPLE) jolt/*.cpp $(EXAMPLE)/*.cpp
	cd rapier && cargo fmt --check
	cd rapier && cargo clippy --quiet --locked --examples --target-dir $(abspath $(OUT))/rapier -- -D warnings

$(OUT)/jolt-%.so: %.cpp jolt/pitch.h $(EXAMPLE)/jolt_game.h $(EXAMPLE)/jolt.mk
	$(CXX) $(FLAGS) $(JOLT_FLAGS) -I$(EXAMPLE) $< $(JOLT_LIBS) -o $@

$(OUT)/chipmunk-%.so: chipmunk/%.c chipmunk/room.c chipmunk/room.h
	mkdir -p $(OUT)
	$(CC) $(FLAGS) $(CPPFLAGS) $< chipmunk/room.c -lchipmunk -lm -o $@

# Cargo knows what is out of date.
$(OUT)/rapier-%.so: always
	cd rapier && nice cargo build --quiet --release --locked --example $* --target-dir $(abspath $(OUT))/rapier
	cp -u $(OUT)/rapier/release/examples/lib$*.so $@
