# The formatters and linters.

C_FILES = $(sort $(shell find $(FOLDERS) include tests sandbox -name '*.[ch]'))

.PHONY: lint format

lint:
	clang-format --dry-run -Werror $(C_FILES)
	$(PYTHON) tools/check_includes.py
	ruff check .
	ruff format --check .
	mypy
	@$(MAKE) -k $(KERNEL_SETS:%=tidy-kernels/%) \
	    $(addprefix tidy/,$(filter-out $(KERNEL_SOURCE),$(filter %.c,$(C_FILES))))

# The analyzer is nearly all of clang-tidy's time, and spends it on loops whose paths it never
# exhausts. It gives up on a function after this many states; clang's default is 225000.
ANALYZER_NODES ?= 75000
TIDY_FLAGS = $(BASE_FLAGS) -Iinclude -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES) \
             $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))

tidy/%:
	@clang-tidy --quiet $* -- $(TIDY_FLAGS) 2>/dev/null

tidy-kernels/%:
	@clang-tidy --quiet $(KERNEL_SOURCE) -- $(TIDY_FLAGS) $(call kernel_flags,$*) 2>/dev/null

format:
	clang-format -i $(C_FILES)
	ruff format .
