# make test [ONLY='word ...']: all tests, or those with one of the words in their path or name.
# make test-quick: the tests that tell most in a minute.
# make test-large: a file and a layer beyond 32 bits.
# PYTEST_FLAGS are passed on, such as `-x` or `-n 0`.

UNIT_TESTS = $(UNIT_SOURCES:%.c=$(BUILD)/%)
FAULT_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/faults/*.c))

PYTEST = python=$$(PYTHON='$(PYTHON)' sh tools/test_python.sh) && \
         HYPERCOL_BUILD=$(abspath $(BUILD)) exec "$$python" -m pytest -q -n auto --dist worksteal \
         $(addprefix --only=,$(ONLY)) $(PYTEST_FLAGS)

.PHONY: test test-quick test-serial test-large

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(MPI_LEAKS) $(BUILD)/libhypercol.a
	@mkdir -p $(@D)
	@$(LINK) $(filter %.o,$^) $(BUILD)/libhypercol.a $(LIBS) -lcmocka -o $@

$(BUILD)/tests/hypercol-faulty: $(FAULT_OBJECTS) $(BUILD)/libhypercol.a
	@mkdir -p $(@D)
	@$(LINK) -Wl,--wrap=calloc,--wrap=realloc $^ $(LIBS) -o $@

test: all $(UNIT_TESTS) $(BUILD)/tests/hypercol-faulty
	@$(PYTEST)

# The unit tests, the conformance cases on one rank, and the cheaper tests of the program.
test-quick: ONLY = .c:: tests/conformance/ tests/params/ tests/probes/ test_layer_types.py \
                   test_pooling.py test_command_line.py test_check.py test_file_tools.py \
                   test_train_gradients.py test_threads.py
test-quick: $(BUILD)/hypercol $(UNIT_TESTS) $(BUILD)/tests/hypercol-faulty
	@$(PYTEST) --serial

# An abort cannot pass for the refusal that a case expects, as the usual status of 1 would.
test-serial: export ASAN_OPTIONS = abort_on_error=1:detect_leaks=1:allocator_may_return_null=1
test-serial: export UBSAN_OPTIONS = abort_on_error=1:print_stacktrace=1
test-serial: $(BUILD)/hypercol $(UNIT_TESTS)
	@$(PYTEST) --serial -m serial

# Its files are too large to be kept in memory.
test-large: export TMPDIR ?= /tmp
test-large: $(BUILD)/hypercol
	@$(PYTEST) -n 0 tests/large
