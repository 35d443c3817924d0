// Decides when checkpoints are written and which are kept, from a hook of the timestep.
#ifndef HC_IO_CHECKPOINT_CHECKPOINTER_H
#define HC_IO_CHECKPOINT_CHECKPOINTER_H

#include "io/checkpoint/locks.h"

typedef struct hc_checkpointer hc_checkpointer;

typedef struct {
    const hc_checkpoint_dir *dir;
    const hc_run_locks *locks;
    const hc_buffer *params, *lua; // the printed params, which need not be there yet
    double deadline;               // on hc_seconds' clock; INFINITY for none
    const char *resume_flag;       // a file to create with each checkpoint, or NULL
} hc_checkpointer_setup;

// Call it after the column has been allocated, and before its state is loaded. Not collective.
hc_checkpointer *hc_attach_checkpointer(hc_checkpointer_setup setup);
// The following are collective. This one adjusts the schedule to the checkpoint that was loaded.
void hc_checkpointer_resumed(hc_checkpointer *c, const hc_checkpoint *from);
bool hc_write_final_checkpoint(hc_checkpointer *c);
// Writes a checkpoint outside the schedule, which deleteOlderCheckpoints then leaves alone.
bool hc_write_extra_checkpoint(hc_checkpointer *c);
// For a column that is closed early: writes the checkpoint that a signal still waits for, if any.
bool hc_answer_signals(hc_checkpointer *c);
// After a failure between two steps, whose message it extends: saves the state, which is sound.
void hc_checkpoint_after_failure(hc_checkpointer *c);
// The seconds that writing checkpoints has taken.
double hc_checkpoint_seconds(const hc_checkpointer *c);

#endif
