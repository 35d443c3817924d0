# make [deps] [demo | demo-cosmoflow | install | uninstall | dist | wheel | test | bench | lint | format | clean]
# MPICC names the MPI compiler wrapper, or is `none` for a build that runs on one rank without MPI.
# BUILD names the folder; CFLAGS, CPPFLAGS and LDFLAGS are yours.
# `make test ONLY=word` runs the tests with that word in their names; MPIEXEC names their launcher.

MPICC ?= mpicc
BUILD ?= build
CFLAGS ?= -O3 -g
PYTHON ?= python3

ifeq ($(MPICC),none)
override MPICC = $(CC) -Isrc/mpi/serial
endif

# Without contraction, a product and a sum are fused only where a kernel asks for it, so results do
# not depend on how the compiler happens to cut a loop.
BASE_FLAGS = -std=c11 -D_GNU_SOURCE -fopenmp -ffp-contract=off -Isrc -I. $(LIBRARY_FLAGS) $(CPPFLAGS)
# Rows of parameter tables leave out the fields that they do not need, which clang would remark on.
# It would also remark on each `omp simd` loop that it leaves as it is.
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
           -Wno-missing-field-initializers -Wno-pass-failed $(WERROR)
# The program and the shared library have the same objects. Hidden names are called and inlined as
# directly as without -fPIC.
SHAREABLE = -fPIC -fvisibility=hidden
COMPILE = $(MPICC) $(BASE_FLAGS) $(SHAREABLE) $(WARNINGS) $(CFLAGS) -MMD -MP
LINK = $(MPICC) -fopenmp $(CFLAGS) $(LDFLAGS)

FOLDERS = src params io layers connections probes train solver library app

SOURCES = $(filter-out app/main.c $(KERNEL_SOURCE),$(sort $(shell find $(FOLDERS) -name '*.c')))
OBJECTS = $(SOURCES:%.c=$(BUILD)/obj/%.o) $(KERNEL_SETS:%=$(BUILD)/obj/kernels_%.o)
# The unit tests in C: all, or those that ONLY selects.
UNIT_SOURCES := $(foreach source,$(sort $(shell find tests -name 'test_*.c')), \
                  $(if $(strip $(foreach word,$(or $(ONLY),/),$(findstring $(word),$(source)))),$(source)))
GENERATOR_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard sandbox/cosmoflow/*.c))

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

.PHONY: all deps demo demo-cosmoflow bench clean FORCE
.SECONDARY:
.DEFAULT_GOAL = all

include $(sort $(wildcard tools/make/*.mk))

all: $(BUILD)/hypercol $(BUILD)/libhypercol.a $(BUILD)/cosmoflow-generate

deps:
	@MPICC='$(MPICC)' PYTHON='$(PYTHON)' CPPFLAGS='$(CPPFLAGS)' sh tools/deps.sh
	@PYTHON='$(PYTHON)' sh tools/test_python.sh >/dev/null || echo 'Only the tests need them.'

# Rewritten only when it changes, so that other flags or a newly installed library rebuild all.
# `make install` alone takes the build as it is, since sudo would have other flags.
$(BUILD)/flags: $(if $(filter-out install,$(or $(MAKECMDGOALS),all)),FORCE)
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LIBS)' | cmp -s - $@ || echo '$(COMPILE) $(LIBS)' > $@

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(COMPILE) -c $< -o $@

# Quick append, since objects from different folders share names.
$(BUILD)/libhypercol.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/hypercol: $(BUILD)/obj/app/main.o $(BUILD)/libhypercol.a
	$(LINK) $^ $(LIBS) -o $@
	@$(SAY_LEFT_OUT)

$(BUILD)/cosmoflow-generate: $(GENERATOR_OBJECTS) $(BUILD)/libhypercol.a
	@$(LINK) $^ $(LIBS) -o $@

demo: $(BUILD)/hypercol
	@sh sandbox/demo.sh $(abspath $<) $(abspath $(BUILD))/demo

demo-cosmoflow: $(BUILD)/hypercol
	@sh sandbox/cosmoflow/demo.sh $(abspath $<) $(abspath $(BUILD))/demo-cosmoflow

$(BUILD)/fma-peak: sandbox/bench/fma_peak.c $(BUILD)/flags
	@$(COMPILE) $(NATIVE_FLAGS) $< -lm -o $@

bench: $(BUILD)/hypercol $(BUILD)/$(SHARED) $(BUILD)/cosmoflow-generate $(BUILD)/fma-peak
	@python=$$(PYTHON='$(PYTHON)' sh tools/test_python.sh) && \
	    "$$python" sandbox/bench/run.py $< $(BUILD)/bench $(ONLY)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

endif
