# make fuzz [ONLY=target] [FUZZ_SECONDS=600]: libFuzzer on the readers. `sh tools/deps.sh fuzz` first.
# make test-sanitized [ONLY=word]: the serial tests under AddressSanitizer and UBSan.
# make test-large: a file and a layer beyond 32 bits.

SANITIZE = -O1 -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all \
           -fsanitize=address,undefined,float-cast-overflow
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_TARGETS = params config list manifest pvp npy tfrecord image column
FUZZ_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o, \
                          $(filter-out %/libfuzzer.c,$(wildcard tests/fuzz/*.c)))
FUZZ_BUILD = $(BUILD)/fuzz

.PHONY: fuzz fuzzer test-sanitized test-serial test-large

ifneq ($(findstring -fsanitize=,$(CFLAGS)),)
$(BUILD)/obj/kernels_%.o: private COMPILE += -include tests/sanitizers/plain_kernels.h
endif
ifneq ($(findstring -fsanitize=address,$(CFLAGS)),)
$(BUILD)/hypercol: $(BUILD)/obj/tests/sanitizers/mpi_leaks.o
endif

test-sanitized:
	@$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' test-serial

# An abort cannot pass for the refusal that a case expects, as the usual status of 1 would.
test-serial: $(BUILD)/hypercol $(UNIT_TESTS)
	@ASAN_OPTIONS=abort_on_error=1:detect_leaks=1:allocator_may_return_null=1 \
	    UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 \
	    $(PYTHON) tests/run.py $(BUILD) --serial $(ONLY)

$(BUILD)/tests/test_fuzz_findings: $(BUILD)/obj/tests/unit/test_fuzz_findings.o $(FUZZ_OBJECTS) \
                                   $(BUILD)/libhypercol.a
	@mkdir -p $(@D)
	@$(LINK) $^ $(LIBS) -lcmocka -o $@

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

test-large: $(BUILD)/hypercol
	@HYPERCOL_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/system:tests/large \
	    $(PYTHON) -m unittest -v test_large
