# make test-mpich: a second build, by clang and with MPICH, and some of the tests on several ranks.
# MPICH spins while it waits, so these are few and small. `make deps-mpich` first.

MPICH_BUILD = $(BUILD)/mpich
MPICH_TESTS = checkpoint/format-1 connections/halo connections/normalize-group plasticity/non-shared \
              probes/stats volumes/train-wide-features test_weights_that_are_left_out_are_normalised \
              test_the_job_ends_when_one_block_misses_an_image

.PHONY: deps-mpich test-mpich

# Where both are installed, Debian keeps Open MPI as the default.
deps-mpich:
	@MPICC=mpicc.mpich PYTHON='$(PYTHON)' CPPFLAGS='$(CPPFLAGS)' sh tools/deps.sh clang

test-mpich:
	@MPICH_CC=clang MPIEXEC=mpiexec.mpich $(MAKE) MPICC=mpicc.mpich BUILD=$(MPICH_BUILD) CFLAGS=-O1 \
	    ONLY='$(or $(ONLY),$(MPICH_TESTS))' test
