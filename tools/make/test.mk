# make test [ONLY='word ...']: all tests, or those with one of the words in their path or name.
# make test-large: a file and a layer beyond 32 bits.
# PYTEST_FLAGS are passed on, such as `-x` or `-n 0`.

UNIT_TESTS = $(UNIT_SOURCES:%.c=$(BUILD)/%)
FAULT_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/faults/*.c))

PYTEST = python=$$(PYTHON='$(PYTHON)' sh tools/test_python.sh) && \
         HYPERCOL_BUILD=$(abspath $(BUILD)) exec "$$python" -m pytest -q -n auto --dist worksteal \
         $(addprefix --only=,$(ONLY)) $(PYTEST_FLAGS)

.PHONY: test test-serial test-large

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(MPI_LEAKS) $(BUILD)/libhypercol.a
	@mkdir -p $(@D)
	@$(LINK) $(filter %.o,$^) $(BUILD)/libhypercol.a $(LIBS) -lcmocka -o $@

$(BUILD)/tests/hypercol-faulty: $(FAULT_OBJECTS) $(BUILD)/libhypercol.a
	@mkdir -p $(@D)
	@$(LINK) -Wl,--wrap=calloc,--wrap=realloc $^ $(LIBS) -o $@

test: all $(UNIT_TESTS) $(BUILD)/tests/hypercol-faulty
	@$(PYTEST)

# An abort cannot pass for the refusal that a case expects, as the usual status of 1 would.
test-serial: export ASAN_OPTIONS = abort_on_error=1:detect_leaks=1:allocator_may_return_null=1
test-serial: export UBSAN_OPTIONS = abort_on_error=1:print_stacktrace=1
test-serial: $(BUILD)/hypercol $(UNIT_TESTS)
	@$(PYTEST) --serial

test-large: $(BUILD)/hypercol
	@$(PYTEST) -n 0 tests/large
