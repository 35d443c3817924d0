#!/bin/sh
# Learns a dictionary on 2 ranks and draws it. Usage: demo.sh BINARY WORKDIR
set -eu
[ $# -eq 2 ] || { echo "usage: $0 BINARY WORKDIR" >&2; exit 2; }

hypercol=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
mkdir -p "$2"
work=$(cd "$2" && pwd)

rm -rf "$work/pictures" "$work/project"
mkdir "$work/pictures"
cp "$(dirname "$0")"/photos/*.png "$work/pictures"
"$hypercol" new lca --images "$work/pictures" "$work/project" >/dev/null
cd "$work/project"

# Open MPI refuses root, and more ranks than cores. MPICH does neither, and ignores these.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
# On a busy or single core, a waiting rank must let the other one run.
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
# Containers often forbid one process to read another's memory.
export OMPI_MCA_btl_vader_single_copy_mechanism=none

# Without a final checkpoint, a second demo has nothing to set aside.
"${MPIEXEC:-mpiexec}" -n 2 "$hypercol" -p lca.params -batchwidth 2 -t 1 -o "$work" \
    --set column.lastCheckpointDir=

printf '\nThe dictionary:              '
"$hypercol" plot "$work/Dictionary.pvp" -o "$work/dictionary.png"
printf 'Input beside reconstruction: '
"$hypercol" plot "$work/Input.pvp" "$work/Recon.pvp" -o "$work/reconstruction.png"
