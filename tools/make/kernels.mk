# One kernel source, compiled once for each instruction set.

KERNEL_SOURCE = src/kernels/simd/table.c
KERNEL_SETS = portable $(if $(filter x86_64 amd64,$(shell uname -m)),avx2 avx512)
FLAGS_avx2 = -mavx2 -mfma -mbmi
FLAGS_avx512 = -mavx512f $(FLAGS_avx2)

$(KERNEL_SETS:%=$(BUILD)/obj/kernels_%.o): $(BUILD)/obj/kernels_%.o: $(KERNEL_SOURCE) $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "cc $< ($*)"
	@$(COMPILE) -fno-math-errno -DHC_ISA_$* $(FLAGS_$*) -c $< -o $@
