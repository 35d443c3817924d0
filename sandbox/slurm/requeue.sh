#!/bin/bash
# A run longer than the queue allows: it stops before the time limit, and queues itself again.
#   sbatch requeue.sh -p lca.params -batchwidth 4
#SBATCH --ntasks=4
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

hypercol=${HYPERCOL:-hypercol}
# A little below --time, which also has to cover starting the ranks.
max_time=${MAX_TIME:-3:55:00}

# Slurm counts the starts, also those after it has preempted the job or lost a node.
if [ "${SLURM_RESTART_COUNT:-0}" -gt 0 ]; then
    set -- "$@" -r
fi

# If the run fails, so does the script, here. Leave out -l: the log must go to standard output.
log=hypercol-$SLURM_JOB_ID.log
srun "$hypercol" "$@" --max-time "$max_time" | tee "$log"

# A run that has finished, or that a signal has stopped, stays that way.
if grep -q "Stopped by --max-time" "$log"; then
    scontrol requeue "$SLURM_JOB_ID"
fi
