#!/bin/sh
# Trains a small CosmoFlow on synthetic universes and reports on it. Usage: demo.sh BINARY WORKDIR
set -eu
[ $# -eq 2 ] || { echo "usage: $0 BINARY WORKDIR" >&2; exit 2; }

hypercol=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
here=$(cd "$(dirname "$0")" && pwd)
[ -d "$2/data" ] || "$hypercol" new cosmoflow "$2"
cd "$2"

# On busy cores, a waiting thread must let the others run.
export OMP_WAIT_POLICY="${OMP_WAIT_POLICY:-passive}"

# Without the last demo's checkpoint, this one has nothing to set aside.
rm -rf output/Last
"$hypercol" -p "$here/small.params"

printf '\nInference on the validation set, from the last checkpoint:\n'
"$hypercol" -p "$here/infer.params"

printf '\nThe labels are uniform from -1 to 1, so always guessing 0 has a mean absolute error of 0.5.\n'
printf 'The data are synthetic, and these errors say nothing about those on real data.\n'
printf 'The training and validation curves: '
"$hypercol" report "$PWD/output"
