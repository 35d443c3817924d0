# Checks against what clusters have, which needs more than `make deps` installs.
# make test-slurm: the job scripts under a real Slurm, which it starts and stops. `make deps-slurm` first.
# make test-mlperf: the MLPerf log under MLPerf's own checkers, which it takes from PyPI.
# make test-gcc8: a build by RHEL 8's compiler, and some tests. micromamba fetches it, or set GCC8.

MLPERF = $(abspath $(BUILD))/mlperf
GCC8 ?= $(abspath $(BUILD))/gcc8-compiler/bin/x86_64-conda-linux-gnu-gcc
GCC8_TESTS = tests/kernels tests/convolution checkpoint/format-1 connections/halo volumes/train-residual

.PHONY: deps-slurm test-slurm test-mlperf test-gcc8

deps-slurm:
	@MPICC='$(MPICC)' PYTHON='$(PYTHON)' CPPFLAGS='$(CPPFLAGS)' sh tools/deps.sh slurm

test-slurm: $(BUILD)/hypercol
	@$(PYTEST) -n 0 tests/cluster/test_slurm.py

# The checkers of single logs need none of the package's large dependencies.
$(MLPERF):
	@"$$(PYTHON='$(PYTHON)' sh tools/test_python.sh)" -m pip install --quiet --no-deps --target $@ \
	    --disable-pip-version-check mlperf-logging==4.1.68 pyyaml

test-mlperf: export PYTHONPATH = $(MLPERF)
test-mlperf: $(BUILD)/hypercol $(MLPERF)
	@$(PYTEST) -n 0 tests/cluster/test_mlperf.py

%/gcc8-compiler:
	micromamba create --quiet --yes --prefix $@ --channel conda-forge 'gcc_impl_linux-64=8'

# It compiles against this machine's headers, and so this machine's compiler links.
test-gcc8: $(if $(filter file,$(origin GCC8)),$(abspath $(BUILD))/gcc8-compiler)
	@$(MAKE) MPICC='env OMPI_CC=$(GCC8) MPICH_CC=$(GCC8) $(MPICC)' LINK='$(LINK)' WERROR=-Werror \
	    CPPFLAGS='--sysroot=/ -idirafter /usr/include/$(shell cc -print-multiarch) $(CPPFLAGS)' \
	    BUILD=$(BUILD)/gcc8 CFLAGS=-O1 ONLY='$(or $(ONLY),$(GCC8_TESTS))' test
