#!/bin/bash
# One job of a Slurm campaign: two instances of two ranks. slurm.sh submits it.
#   job.sh WORKDIR SEED [flags]
#SBATCH --ntasks=4
#SBATCH --time=4:00:00
# Started again by Slurm, it would begin afresh. Use slurm.sh -r instead.
#SBATCH --no-requeue
set -euo pipefail
work=$1 seed=$2
shift 2

# The wait for the flag counts towards --max-time, which stays a little below --time.
# Open MPI needs PMIx; set SLURM_MPI_TYPE=pmi2 for MPICH.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
    "${HYPERCOL:-hypercol}" -p search.params -instances "${INSTANCES:-2}" -s "$seed" \
    -o "$work/seed$seed" --stage "${LOCAL_DISK:-/tmp/$USER}/hypercol" \
    --start-flag "$work/go" --start-timeout 1h --max-time 3:55:00 "$@"
