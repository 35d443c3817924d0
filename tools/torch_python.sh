#!/bin/sh
# Prints the name of a Python that has PyTorch, torchvision and MONAI: $TORCH_PYTHON, or else one
# that micromamba makes in build/torch. Prints nothing if there is neither.
set -eu

prefix=$PWD/build/torch

install() {
    echo "Installing PyTorch, torchvision and MONAI into build/torch"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge \
        python=3.12 pip pytest pytorch-cpu torchvision scikit-learn matplotlib-base &&
        "$prefix/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps monai
}

if [ -n "${TORCH_PYTHON:-}" ]; then
    echo "$TORCH_PYTHON"
elif command -v micromamba >/dev/null; then
    "$prefix/bin/python" -c 'import monai' 2>/dev/null || install >&2
    echo "$prefix/bin/python"
else
    echo "The tests that need PyTorch are skipped: set TORCH_PYTHON, or install micromamba." >&2
fi
