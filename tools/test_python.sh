#!/bin/sh
# Prints the name of a Python that has the packages of tests/requirements.txt: $PYTHON if it has
# them, or else that of .venv, into which they are installed if need be. Neither takes root.
set -eu

PYTHON=${PYTHON:-python3}
venv=$PWD/.venv

has_packages() {
    "$1" -c 'from importlib.util import find_spec
exit(not all(map(find_spec, ["pytest", "xdist", "pytest_timeout", "numpy", "PIL", "sklearn",
                             "matplotlib", "mpi4py"])))' 2>/dev/null
}

install() {
    echo "Installing the Python packages of the tests into .venv"
    "$PYTHON" -m venv --clear "$venv" &&
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-cache-dir \
            -r tests/requirements.txt
}

if has_packages "$PYTHON"; then
    echo "$PYTHON"
elif has_packages "$venv/bin/python" || install >&2; then
    echo "$venv/bin/python"
else
    echo "Please set PYTHON to a Python that has the packages of tests/requirements.txt." >&2
    exit 1
fi
