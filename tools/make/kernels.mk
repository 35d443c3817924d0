# One kernel source, compiled once for each instruction set of the compiler's target.

KERNEL_SOURCE = src/kernels/simd/table.c
SETS_x86_64 = avx2 avx512
SETS_aarch64 = neon $(if $(findstring linux,$(TARGET)),sve128 sve256 sve512)
TARGET := $(shell $(MPICC) -dumpmachine 2>/dev/null)
KERNEL_SETS = portable $(SETS_$(subst arm64,aarch64,$(firstword $(subst -, ,$(TARGET)))))

FLAGS_portable = -DHC_GENERIC_LANES=4
FLAGS_avx2 = -mno-avx512f -mavx2 -mfma -mbmi -mpopcnt
FLAGS_avx512 = $(FLAGS_avx2) -mavx512f
$(foreach bits,128 256 512,$(eval FLAGS_sve$(bits) = -march=armv8.2-a+sve -msve-vector-bits=$(bits)))
NATIVE_FLAGS = -march=native $(if $(findstring aarch64,$(TARGET)),$(SVE_WIDTH))
SVE_WIDTH = $(shell awk '{print "-msve-vector-bits=" 8 * $$1}' /proc/sys/abi/sve_default_vector_length)
# Only tests use this one.
FLAGS_generic512 = -DHC_GENERIC_LANES=16 -O1 -Wno-psabi

# $(call kernel_flags,SET)
kernel_flags = -fno-math-errno -DHC_KERNEL_SET=$(1) $(FLAGS_$(1))

$(addprefix $(BUILD)/obj/kernels_,$(KERNEL_SETS:=.o) generic512.o): \
        $(BUILD)/obj/kernels_%.o: $(KERNEL_SOURCE) $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "cc $< ($*)"
	@$(COMPILE) $(call kernel_flags,$*) -c $< -o $@
