#!/bin/bash
# A run longer than the queue allows: it stops before the time limit, and queues itself again.
# It also survives preemption and the loss of a node. Give it any flags, -r and -c included:
#   sbatch requeue.sh -p lca.params -batchwidth 4
#SBATCH --ntasks=4
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

hypercol=${HYPERCOL:-hypercol}
# A little below --time, which also has to cover starting the ranks.
max_time=${MAX_TIME:-3:55:00}
# Open MPI needs PMIx, and MPICH pmi2. `srun --mpi=list` shows what the cluster has.
mpi=${SLURM_MPI_TYPE:-pmix}

# The job's first checkpoint creates this file, and later starts then resume. Until that, each start
# does what the first did, and so never takes an earlier run's checkpoint for its own.
resume_flag=$PWD/hypercol-$SLURM_JOB_ID.resume
if [ "${SLURM_RESTART_COUNT:-0}" -eq 0 ]; then
    rm -f "$resume_flag"
fi

# Slurm's SIGTERM reaches this script and tee too. Both ignore it, and so stay until the run has
# written its checkpoint and its last lines.
trap '' TERM

# If the run fails, so does the script, here. Leave out -l: the log must go to standard output.
log=hypercol-$SLURM_JOB_ID.log
(trap - TERM && exec srun --mpi="$mpi" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
    "$hypercol" "$@" --resume-flag "$resume_flag" --max-time "$max_time") | tee "$log"

# A run that has finished, or that a signal has stopped, stays that way.
if grep -q "Stopped by --max-time" "$log"; then
    scontrol requeue "$SLURM_JOB_ID"
fi
