// The barrier before a job's first step: its ranks wait until all are ready, and until its start
// flag (--start-flag) has released it.
#ifndef HC_APP_JOB_START_BARRIER_H
#define HC_APP_JOB_START_BARRIER_H

#include "base/error.h"
#include "base/path.h"
#include "mpi/comm.h"

typedef struct {
    hc_comm world;
    hc_path flag; // empty if there is none, and then nobody is held back
    double timeout;
    bool is_passed;
    hc_error failure; // empty unless the wait has failed
} hc_start_barrier;

// The first call is collective over the world, so a rank makes it even if its run has failed or it
// has none. If no rank has work, the flag is not waited for. Later calls give the same answer.
bool hc_await_start(hc_start_barrier *barrier, bool has_work);

#endif
