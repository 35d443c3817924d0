#!/bin/sh
# Trains a small CosmoFlow on synthetic universes and plots its error. Usage: demo.sh BINARY WORKDIR
set -eu
[ $# -eq 2 ] || { echo "usage: $0 BINARY WORKDIR" >&2; exit 2; }

programs=$(cd "$(dirname "$1")" && pwd)
hypercol=$programs/$(basename "$1")
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$2"
cd "$2"

# On busy cores, a waiting thread must let the others run.
export OMP_WAIT_POLICY="${OMP_WAIT_POLICY:-passive}"

"$programs/cosmoflow-generate" --folder data/train --side 16 --count 4096
"$programs/cosmoflow-generate" --folder data/validation --side 16 --count 512 --seed 2

# Without the last demo's checkpoint, this one has nothing to set aside.
rm -rf output/Last
"$hypercol" -p "$here/small.params"

printf '\nInference on the validation set, from the last checkpoint:\n'
"$hypercol" -p "$here/infer.params"

echo
"${PYTHON:-python3}" "$here/report.py" output output/inference "$PWD/error.svg"
