# Builds build/aiglab-engine. Needs a C++20 compiler and GNU make 3.81 or later.

# The command line may set these. The environment may not: conda, for one, exports a BUILD.
BUILD = build
CXXFLAGS = -O2
ISA =

# Without contraction the source alone decides how each sum is rounded.
REQUIRED = -std=c++20 -pthread -pipe -ffp-contract=off -Isrc -Wall -Wextra

# A folder is compiled as one unit, since reading the standard headers is half the work of a small file.
UNITS = model architectures experts generate score cli base
APART = $(wildcard src/kernels/*.cpp) src/program/main.cpp
OBJECTS = $(UNITS:%=$(BUILD)/%.o) $(APART:src/%.cpp=$(BUILD)/%.o)

# Only these objects may hold wide instructions. On another architecture they compile to nothing.
TARGET := $(shell $(CXX) -dumpmachine)
ifneq ($(filter x86_64%,$(TARGET)),)
$(BUILD)/kernels/avx2.o: ISA = -mavx2 -mfma -mf16c
$(BUILD)/kernels/avx512.o: ISA = -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma -mf16c
endif
ifneq ($(filter aarch64% arm64%,$(TARGET)),)
$(BUILD)/kernels/neon_dotprod.o: ISA = -march=armv8.2-a+dotprod
$(BUILD)/kernels/neon_i8mm.o: ISA = -march=armv8.2-a+dotprod+i8mm
endif

$(BUILD)/aiglab-engine: $(OBJECTS)
	$(CXX) $(CXXFLAGS) -pthread $^ -o $@

$(UNITS:%=$(BUILD)/%.o): $(BUILD)/%.o: src/%
	@mkdir -p $(@D)
	$(CXX) $(REQUIRED) $(CXXFLAGS) -MMD $(addprefix -include ,$(sort $(wildcard $</*.cpp))) -c -x c++ /dev/null -o $@

$(BUILD)/%.o: src/%.cpp
	@mkdir -p $(@D)
	$(CXX) $(REQUIRED) $(CXXFLAGS) $(ISA) -MMD -c $< -o $@

-include $(OBJECTS:.o=.d)
