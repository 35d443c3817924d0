#!/bin/sh
# Installs what building and testing need and this machine lacks; with `lint`, the linters too,
# with `sanitize`, the sanitizers' libraries, with `clang`, clang, with `fuzz`, libFuzzer too,
# with `wheel`, patchelf, and with `slurm`, Slurm and munge.
# Things are looked for by using them, so those from modules or other package managers count.
set -eu

MPICC=${MPICC:-mpicc}
PYTHON=${PYTHON:-python3}

has() {
    command -v "${1%% *}" >/dev/null 2>&1
}

# compiles COMPILER HEADER...
compiles() {
    compiler=$1
    shift
    # shellcheck disable=SC2086 # both hold several words
    printf '#include <%s>\n' stdio.h stdarg.h stddef.h stdint.h setjmp.h "$@" |
        $compiler ${CPPFLAGS:-} -fsyntax-only -x c - >/dev/null 2>&1
}

mpi_packages() {
    case $MPICC in
    *mpich*) echo libmpich-dev mpich ;;
    *openmpi*) echo libopenmpi-dev openmpi-bin ;;
    *) if has mpichversion; then echo libmpich-dev mpich; else echo libopenmpi-dev openmpi-bin; fi ;;
    esac
}

# The names are those of tools/make/libraries.mk.
has_lua() {
    if [ -n "${LUA_LIBS:-}" ]; then
        compiles "$1 ${LUA_FLAGS:-}" lauxlib.h
        return
    fi
    for name in lua5.4 lua-5.4 lua54 'lua >= 5.4'; do
        if pkg-config --exists "$name" 2>/dev/null; then return 0; fi
    done
    return 1
}

missing_for_build() {
    has make || echo make
    if compiles "$MPICC" mpi.h; then
        cc=$MPICC
    else
        cc=gcc
        compiles $cc || echo gcc libc6-dev
        mpi_packages
    fi
    compiles "$cc" png.h || echo libpng-dev
    compiles "$cc" zlib.h || echo zlib1g-dev
    compiles "$cc" jansson.h || echo libjansson-dev
    compiles "$cc" iniparser/iniparser.h || echo libiniparser-dev
    compiles "$cc" jpeglib.h || echo libjpeg-dev
    has_lua "$cc" || echo liblua5.4-dev
    compiles "$cc" libdeflate.h || echo libdeflate-dev
    compiles "$cc ${HDF5_FLAGS:-$(pkg-config --cflags hdf5 2>/dev/null)}" hdf5.h || echo libhdf5-dev
    has pkg-config || echo pkg-config
    compiles "$cc" cmocka.h || echo libcmocka-dev
    "$PYTHON" -c 'import lzma' 2>/dev/null || echo python3
    "$PYTHON" -c 'import ensurepip' 2>/dev/null || echo python3-venv
}

# clang-tidy cannot read gcc's omp.h, and needs LLVM's.
tidy_finds_openmp() (
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    echo '#include <omp.h>' >"$folder/probe.c"
    clang-tidy "$folder/probe.c" -- -fopenmp >/dev/null 2>&1
)

missing_for_lint() {
    has clang-format || echo clang-format
    has clang-tidy || echo clang-tidy
    tidy_finds_openmp || echo libomp-dev
}

missing_for_other_cpus() {
    compiles aarch64-linux-gnu-gcc || echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    has qemu-aarch64 || echo qemu-user
}

# links COMPILER FLAGS SOURCE
links() (
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    # shellcheck disable=SC2086 # both hold several words
    echo "$3" | $1 $2 -x c - -o "$folder/probe" >/dev/null 2>&1
)

missing_for_sanitize() {
    links "$MPICC" -fsanitize=address,undefined 'int main(void) {}' ||
        if $MPICC --version 2>/dev/null | grep -q clang; then echo libclang-rt-dev; else echo gcc; fi
}

missing_for_clang() {
    links clang -fopenmp 'int main(void) {}' || echo clang libomp-dev
}

missing_for_fuzz() {
    links "${FUZZ_CC:-clang}" '-fopenmp -fsanitize=fuzzer,address' \
        'int LLVMFuzzerTestOneInput(void) { return 0; }' || echo clang libclang-rt-dev libomp-dev
}

missing_for_wheel() {
    has patchelf || echo patchelf
}

missing_for_slurm() (
    PATH=$PATH:/usr/sbin
    { has slurmctld && has slurmd && has sbatch; } || echo slurm-wlm
    has munged || echo munge
)

missing() {
    {
        missing_for_build
        if [ -n "${OTHER_CPUS:-}" ]; then missing_for_other_cpus; fi
        for purpose; do "missing_for_$purpose"; done
    } | paste -sd ' ' -
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

packages=$(missing "$@")
if [ -z "$packages" ]; then
    exit 0
fi
if ! has apt-get || { [ "$(id -u)" != 0 ] && ! has sudo; }; then
    echo "Please install these, or load their modules (the names are Debian's): $packages" >&2
    echo "For libraries in a folder of your own, set CPPFLAGS=-I... and LDFLAGS=-L..." >&2
    exit 1
fi

echo "Installing $packages"
# One unreachable source need not stop the installation.
as_root apt-get update -qq || true
# shellcheck disable=SC2086 # a list of names
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages

packages=$(missing "$@")
if [ -n "$packages" ]; then
    echo "Installed, but still not usable (is MPICC=$MPICC right?): $packages" >&2
    exit 1
fi
