# It needs gcc, clang, MinGW's gcc and g++, and cppcheck.
ROOT := ../..
OUT := $(abspath $(ROOT))/build/sdk-c
FLAGS := -I$(ROOT)/include -pedantic -Wall -Wextra -Wshadow -Werror
STRICT := $(FLAGS) -Wconversion -Wcast-align -O2 -c -o /dev/null
MINGW := x86_64-w64-mingw32
# The header is C as well, so it has no other casts.
CPPCHECK := cppcheck --quiet --error-exitcode=1 --enable=warning,style,performance,portability --inline-suppr \
	--suppress='cstyleCast:*/rbbench*.h' -I$(ROOT)/include

C_SOURCES := $(wildcard tests/*.c $(ROOT)/examples/c/*.c $(ROOT)/examples/c/*/*.c $(ROOT)/test/bench/testdata/recorder/*.c)
CXX_SOURCES := $(wildcard $(ROOT)/examples/ggpo/*.cpp $(ROOT)/examples/engine/*.cpp)
# It compiles the implementation after a system header, as C and as C++.
IMPLEMENTATION := $(ROOT)/examples/c/main.c
# Likewise for the recorder's.
RECORDER := tests/scripted.c

.PHONY: lint test

# Some warnings come only with optimisation, so the implementation is compiled in full.
lint:
	for cc in 'gcc -D_DEFAULT_SOURCE' gcc clang $(MINGW)-gcc; do $$cc -std=c99 $(STRICT) $(IMPLEMENTATION) || exit; done
	for posix in 199309L 200809L; do gcc -std=gnu11 -D_POSIX_C_SOURCE=$$posix $(FLAGS) -fsyntax-only $(IMPLEMENTATION) || exit; done
	for cxx in g++ clang++ $(MINGW)-g++ 'g++ -fno-exceptions'; do $$cxx -std=c++11 -xc++ $(STRICT) $(IMPLEMENTATION) || exit; done
	for cc in 'gcc -std=c99' 'g++ -std=c++17 -xc++' 'clang++ -std=c++11 -xc++'; do $$cc -DRBBENCH_REPLACE_MALLOC $(STRICT) $(IMPLEMENTATION) || exit; done
	for cc in 'gcc -pthread' gcc clang $(MINGW)-gcc; do $$cc -std=c99 $(STRICT) $(RECORDER) || exit; done
	for cxx in 'g++ -std=c++20' 'clang++ -std=c++11' '$(MINGW)-g++ -std=c++11'; do $$cxx -xc++ $(STRICT) $(RECORDER) || exit; done
	for cc in gcc clang; do $$cc -std=c99 $(FLAGS) -fsyntax-only $(C_SOURCES) || exit; done
	for cxx in g++ clang++; do $$cxx -std=c++11 $(FLAGS) -fsyntax-only $(CXX_SOURCES) tests/*.cpp || exit; done
	$(MINGW)-g++-posix -std=c++11 $(FLAGS) -fsyntax-only $(CXX_SOURCES)
	$(CPPCHECK) -D__linux__ $(C_SOURCES) $(CXX_SOURCES)
	$(CPPCHECK) --platform=win64 -D_WIN32 -D_MSC_VER $(IMPLEMENTATION) $(RECORDER)

test:
	mkdir -p $(OUT)
	$(CC) -std=c99 $(FLAGS) -g -fsanitize=address,undefined -fno-sanitize-recover=all -pthread tests/unit.c -o $(OUT)/unit
	cd $(OUT) && ./unit
	for sanitizer in address,undefined thread; do \
		$(CC) -std=c99 $(FLAGS) -g -fsanitize=$$sanitizer -fno-sanitize-recover=all -pthread tests/recorder.c -o $(OUT)/recorder && \
		rm -rf $(OUT)/clips && mkdir $(OUT)/clips && (cd $(OUT)/clips && ../recorder) || exit; \
	done
