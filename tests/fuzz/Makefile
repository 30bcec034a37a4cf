# The fuzzer, and the test programs that compose its seeds. tests/fuzz/run calls this from the repository's root.
NVCC :=
BUILD := build-fuzz
CC := clang
CXX := clang++
CFLAGS := -O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
# The depth of the stack depends on where it was placed, so one seed would give different runs.
CFLAGS += -fno-sanitize-coverage=stack-depth
# clang takes each NAN that is stored in a double for a promotion. gcc's build has this check.
CFLAGS += -Wno-double-promotion
include Makefile

$(call objects,src/base/stream.c): private C_FLAGS += -DORBRAY_FUZZING
# This check needs the C++ run-time library, which orbray does not link.
CXX_FLAGS += -fno-sanitize=function
# clang counts the end of an empty array, NULL + 0, as an overflow. The parsers keep that check; gcc's build has the rest of it.
$(call objects,$(filter-out src/base/% src/formats/%,$(SOURCES))): private C_FLAGS += -fno-sanitize=pointer-overflow
# No target traces, and the tracer is slow to instrument.
$(call objects,$(wildcard src/cpu/*.c)): private C_FLAGS += -fno-sanitize=all

$(BUILD)/fuzz: $(call objects,$(wildcard tests/fuzz/*.c)) $(LIBRARY)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBS) -o $@
