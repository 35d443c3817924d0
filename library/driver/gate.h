// Holds a job's ranks back until all are ready and its start flag has released it.
#ifndef HC_LIBRARY_DRIVER_GATE_H
#define HC_LIBRARY_DRIVER_GATE_H

#include "base/error.h"
#include "base/path.h"
#include "mpi/comm.h"

typedef struct {
    hc_comm world;
    hc_path flag; // empty if there is none, and then nobody is held back
    double timeout;
    bool is_behind;
    char refusal[HC_ERROR_SIZE]; // empty unless the wait has failed
} hc_gate;

// The first call is collective over the world, so a rank makes it even if its run has failed or it
// has none. If no rank has work, the flag is not waited for. Later calls give the same answer.
bool hc_pass_gate(hc_gate *gate, bool has_work);

#endif
