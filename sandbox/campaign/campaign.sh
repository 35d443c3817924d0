#!/bin/sh
# A campaign on one machine: the search of search.params with two seeds, as two jobs of two
# instances that stage their pictures and start together. Usage: campaign.sh BINARY WORKDIR [flags]
set -eu
[ $# -ge 2 ] || { echo "usage: $0 BINARY WORKDIR [flags]" >&2; exit 2; }

hypercol=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
mkdir -p "$2"
work=$(cd "$2" && pwd)
shift 2
cd "$(dirname "$0")"

# Four ranks may be more than there are cores, and two jobs must not be bound to the same ones.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1

"$hypercol" plan search.params --ranks 2

jobs=
for seed in 10000001 20000002; do
    "${MPIEXEC:-mpiexec}" -n 2 "$hypercol" -p search.params -instances 2 -t 1 -s $seed \
        -o "$work/seed$seed" -l "$work/seed$seed.log" --stage "$work/local" \
        --start-flag "$work/go" --start-timeout 2m "$@" &
    jobs="$jobs $!"
done

echo
status=0
"$hypercol" release "$work/go" --jobs 2 --timeout 2m || status=1
for job in $jobs; do
    wait "$job" || status=1
done

echo
"$hypercol" throughput "$work"
exit $status
