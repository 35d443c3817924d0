#!/bin/bash
# A campaign under Slurm: a job for each seed, all started together. Run it on a login node, with a
# WORKDIR that all nodes see. Add -r to go on with what an earlier call has left unfinished.
#   slurm.sh WORKDIR [flags]
set -euo pipefail
[ $# -ge 1 ] || { echo "usage: $0 WORKDIR [flags]" >&2; exit 2; }

hypercol=${HYPERCOL:-hypercol}
seeds=(10000001 20000002)
mkdir -p "$1"
work=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")"

jobs=()
for seed in "${seeds[@]}"; do
    sbatch --wait --output="$work/seed$seed.log" job.sh "$work" "$seed" "$@" &
    jobs+=($!)
done

# A network file system may take seconds to show the flag to every node.
status=0
"$hypercol" release "$work/go" --jobs ${#seeds[@]} --timeout 12h --delay "${DELAY:-10s}" || status=1
for job in "${jobs[@]}"; do
    wait "$job" || status=1
done

"$hypercol" throughput "$work"
exit $status
