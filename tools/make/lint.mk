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

TIDY_FLAGS = $(BASE_FLAGS) -Iinclude $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))

tidy/%:
	@clang-tidy --quiet $* -- $(TIDY_FLAGS) 2>/dev/null

tidy-kernels/%:
	@clang-tidy --quiet $(KERNEL_SOURCE) -- $(TIDY_FLAGS) $(call kernel_flags,$*) 2>/dev/null

format:
	clang-format -i $(C_FILES)
	ruff format .
