# make [deps] [demo | demo-cosmoflow | test | bench | lint | format | clean]
# MPICC names the MPI compiler wrapper and BUILD the folder; CFLAGS, CPPFLAGS and LDFLAGS are yours.
# `make test ONLY=word` runs the tests with that word in their names; MPIEXEC names their launcher.

MPICC ?= mpicc
BUILD ?= build
CFLAGS ?= -O3 -g
PYTHON ?= python3

# Without contraction, a product and a sum are fused only where a kernel asks for it, so results do
# not depend on how the compiler happens to cut a loop.
BASE_FLAGS = -std=c11 -D_GNU_SOURCE -fopenmp -ffp-contract=off -Isrc -I. $(CPPFLAGS)
# Rows of parameter tables leave out the fields that they do not need, which clang would remark on.
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
           -Wno-missing-field-initializers $(WERROR)
COMPILE = $(MPICC) $(BASE_FLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP
LINK = $(MPICC) -fopenmp $(CFLAGS) $(LDFLAGS)
LIBS = -lpng -lz -liniparser -lm $(if $(HAS_JPEG),-ljpeg) $(if $(HAS_LIBDEFLATE),-ldeflate)

HAS_JPEG = $(shell $(MPICC) $(CPPFLAGS) -E -include stdio.h -include jpeglib.h -x c /dev/null \
                   >/dev/null 2>&1 && echo yes)
HAS_LIBDEFLATE = $(shell $(MPICC) $(CPPFLAGS) -E -include libdeflate.h -x c /dev/null \
                         >/dev/null 2>&1 && echo yes)

FOLDERS = src params io layers connections probes app
KERNEL_SOURCE = src/kernels/simd/table.c
KERNEL_SETS = portable $(if $(filter x86_64 amd64,$(shell uname -m)),avx2 avx512)
FLAGS_avx2 = -mavx2 -mfma
FLAGS_avx512 = -mavx512f -mavx2 -mfma

SOURCES = $(filter-out app/main.c $(KERNEL_SOURCE),$(sort $(shell find $(FOLDERS) -name '*.c')))
OBJECTS = $(SOURCES:%.c=$(BUILD)/obj/%.o) $(KERNEL_SETS:%=$(BUILD)/obj/kernels_%.o)
GENERATOR_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard sandbox/cosmoflow/*.c))
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
C_FILES = $(sort $(shell find $(FOLDERS) tests sandbox -name '*.[ch]'))

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN) --no-print-directory
endif

# Goals would run side by side, but `deps` and `clean` change what the others find. Where one of
# them has company, each goal gets a make of its own, in the order given.
ifneq ($(and $(filter deps clean,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)

.PHONY: in-turn $(MAKECMDGOALS)
$(sort $(MAKECMDGOALS)): in-turn ; @:
in-turn:
	@for goal in $(MAKECMDGOALS); do $(MAKE) $$goal || exit; done

else

.PHONY: all deps demo demo-cosmoflow test bench lint format clean FORCE
.SECONDARY:

all: $(BUILD)/hypercol $(BUILD)/libhypercol.a $(BUILD)/cosmoflow-generate

deps:
	@MPICC='$(MPICC)' PYTHON='$(PYTHON)' CPPFLAGS='$(CPPFLAGS)' sh tools/deps.sh

# Rewritten only when it changes, so that other flags or a newly installed library rebuild all.
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LIBS)' | cmp -s - $@ || echo '$(COMPILE) $(LIBS)' > $@

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(COMPILE) $(if $(filter %/jpeg.c,$<),$(if $(HAS_JPEG),-DHC_HAVE_JPEG)) \
	            $(if $(filter %/inflate.c io/crc.c,$<),$(if $(HAS_LIBDEFLATE),-DHC_HAVE_LIBDEFLATE)) -c $< -o $@

$(KERNEL_SETS:%=$(BUILD)/obj/kernels_%.o): $(BUILD)/obj/kernels_%.o: $(KERNEL_SOURCE) $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "cc $< ($*)"
	@$(COMPILE) -fno-math-errno -DHC_ISA_$* $(FLAGS_$*) -c $< -o $@

# Quick append, since objects from different folders share names.
$(BUILD)/libhypercol.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/hypercol: $(BUILD)/obj/app/main.o $(BUILD)/libhypercol.a
	$(LINK) $^ $(LIBS) -o $@

$(BUILD)/cosmoflow-generate: $(GENERATOR_OBJECTS) $(BUILD)/libhypercol.a
	@$(LINK) $^ $(LIBS) -o $@

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libhypercol.a
	@mkdir -p $(@D)
	@$(LINK) $^ $(LIBS) -lcmocka -o $@

$(BUILD)/tests/hypercol-faulty: $(BUILD)/obj/tests/faults/faulty.o $(BUILD)/libhypercol.a
	@mkdir -p $(@D)
	@$(LINK) $^ $(LIBS) -o $@

demo: $(BUILD)/hypercol
	@sh sandbox/lca/demo.sh $(abspath $<) $(abspath $(BUILD))/demo

demo-cosmoflow: $(BUILD)/hypercol $(BUILD)/cosmoflow-generate
	@PYTHON='$(PYTHON)' sh sandbox/cosmoflow/demo.sh $(abspath $<) $(abspath $(BUILD))/demo-cosmoflow

test: all $(UNIT_TESTS) $(BUILD)/tests/hypercol-faulty
	@$(PYTHON) tests/run.py $(BUILD) $(ONLY)

bench: $(BUILD)/hypercol $(BUILD)/cosmoflow-generate
	@$(PYTHON) sandbox/bench/run.py $< $(BUILD)/bench $(ONLY)

lint:
	clang-format --dry-run -Werror $(C_FILES)
	$(PYTHON) tools/check_includes.py
	ruff check .
	ruff format --check .
	mypy
	@$(MAKE) -k $(KERNEL_SETS:%=tidy-kernels/%) \
	    $(addprefix tidy/,$(filter-out $(KERNEL_SOURCE),$(filter %.c,$(C_FILES))))

TIDY_FLAGS = $(BASE_FLAGS) -DHC_HAVE_JPEG $(if $(HAS_LIBDEFLATE),-DHC_HAVE_LIBDEFLATE) \
             $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))

tidy/%:
	@clang-tidy --quiet $* -- $(TIDY_FLAGS) 2>/dev/null

tidy-kernels/%:
	@clang-tidy --quiet $(KERNEL_SOURCE) -- $(TIDY_FLAGS) -DHC_ISA_$* $(FLAGS_$*) 2>/dev/null

format:
	clang-format -i $(C_FILES)
	ruff format .

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

endif
