# make fuzz [ONLY=target] [FUZZ_SECONDS=600]: libFuzzer on the readers. `sh tools/deps.sh fuzz` first.
# make test-sanitized [ONLY=word]: the serial tests under AddressSanitizer and UBSan.

SANITIZE = -O1 -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all \
           -fsanitize=address,undefined,float-cast-overflow
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_TARGETS = params config list manifest pvp npy npz nifti csv tfrecord image column
FUZZ_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o, \
                          $(filter-out %/libfuzzer.c tests/fuzz/test_%,$(wildcard tests/fuzz/*.c)))
FUZZ_BUILD = $(BUILD)/fuzz

.PHONY: fuzz fuzzer test-sanitized

ifneq ($(findstring -fsanitize=,$(CFLAGS)),)
$(BUILD)/obj/kernels_%.o: private COMPILE += -include tests/sanitizers/plain_kernels.h
endif
ifneq ($(findstring -fsanitize=address,$(CFLAGS)),)
MPI_LEAKS = $(BUILD)/obj/tests/sanitizers/mpi_leaks.o
$(BUILD)/hypercol: $(MPI_LEAKS)
endif

test-sanitized:
	@$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' test-serial

$(BUILD)/tests/fuzz/test_fuzz_findings: $(FUZZ_OBJECTS)

$(BUILD)/libfuzzer: $(BUILD)/obj/tests/fuzz/libfuzzer.o $(FUZZ_OBJECTS) $(BUILD)/libhypercol.a
	@$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@

fuzzer:
	@OMPI_CC='$(FUZZ_CC)' MPICH_CC='$(FUZZ_CC)' $(MAKE) BUILD=$(FUZZ_BUILD) \
	    CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' $(FUZZ_BUILD)/libfuzzer
	@$(PYTHON) tests/fuzz/seed.py $(FUZZ_BUILD)/corpus

fuzz: $(addprefix fuzz/,$(or $(ONLY),$(FUZZ_TARGETS)))

# No input of 8 KiB is a reason to take 64 MB at once, or half a minute. A target works in a
# folder of its own, so the place for what breaks it must be absolute.
fuzz/%: fuzzer
	@FUZZ_TARGET=$* $(FUZZ_BUILD)/libfuzzer $(FUZZ_BUILD)/corpus/$* -max_total_time=$(FUZZ_SECONDS) \
	    -max_len=8192 -malloc_limit_mb=64 -timeout=30 -print_final_stats=1 \
	    -artifact_prefix=$(abspath $(FUZZ_BUILD))/$*- >$(FUZZ_BUILD)/$*.log 2>&1 || \
	    { tail -n 60 $(FUZZ_BUILD)/$*.log; exit 1; }
	@echo "$*: $$(grep '^Done' $(FUZZ_BUILD)/$*.log)"
