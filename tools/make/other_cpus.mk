# `make test OTHER_CPUS=1` also tests the kernels that this CPU cannot run: Arm's under qemu-user, and
# the blocking of AVX-512 with generic vectors. tests/support/c_programs.py runs them.

OTHER = $(BUILD)/other-cpus
ARM_CC ?= aarch64-linux-gnu-gcc
ARM_SETS = portable neon sve128 sve256 sve512
KERNEL_TESTS = $(patsubst tests/%.c,%,$(filter %_kernels.c,$(UNIT_SOURCES)))
KERNEL_SUPPORT = $(wildcard src/kernels/*.c src/convolution/*.c src/convolution/*/*.c src/base/*.c)
ARM_COMPILE = $(ARM_CC) -std=c11 -fopenmp-simd -D_GNU_SOURCE -ffp-contract=off -O2 -Isrc -I. -Itests/support/cross \
              $(WARNINGS) -MMD -MP

$(BUILD)/obj/arm/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@$(ARM_COMPILE) -c $< -o $@

$(ARM_SETS:%=$(BUILD)/obj/arm/kernels_%.o): $(BUILD)/obj/arm/kernels_%.o: $(KERNEL_SOURCE) $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "cc $< (Arm, $*)"
	@$(ARM_COMPILE) $(call kernel_flags,$*) -c $< -o $@

$(OTHER)/arm/%: $(BUILD)/obj/arm/tests/%.o $(KERNEL_SUPPORT:%.c=$(BUILD)/obj/arm/%.o) \
                $(ARM_SETS:%=$(BUILD)/obj/arm/kernels_%.o)
	@mkdir -p $(@D)
	@$(ARM_CC) -static $^ -lm -o $@

$(OTHER)/generic512/%: tests/%.c $(BUILD)/obj/kernels_generic512.o $(BUILD)/libhypercol.a
	@mkdir -p $(@D)
	@$(COMPILE) -DONLY_TABLE=hc_kernels_generic512 $(LDFLAGS) $^ $(LIBS) -lcmocka -MF /dev/null -o $@

ifdef OTHER_CPUS
test: $(KERNEL_TESTS:%=$(OTHER)/arm/%) $(KERNEL_TESTS:%=$(OTHER)/generic512/%)
endif
