// How much each atom of a dictionary is used, which gives its step size and tells when it has died.
// Time is counted in activations, not in updates, so no constant here depends on the batch, on the
// size of a sample or on its units.
#ifndef HC_CONNECTIONS_DICTIONARY_USAGE_H
#define HC_CONNECTIONS_DICTIONARY_USAGE_H

#include "column/interface/conn.h"

typedef struct {
    double squares;     // of its activities, with the earlier ones partly forgotten
    double activations; // since it was drawn
    double recent;      // activations since the last review
    double is_dead;     // 1 until it is drawn anew
} hc_atom_usage;

typedef struct {
    hc_sum squares, activations;
} hc_batch_usage;

// The same on all ranks.
typedef struct {
    const hc_conn *conn;
    int64_t count;
    hc_atom_usage *atoms;
    hc_batch_usage *latest;
    int64_t silent_updates; // before the first activation; -1 after it
} hc_usage;

// Declares it as the connection's state.
bool hc_usage_allocate(hc_usage *usage, hc_conn *conn);
// Takes in the connection's pre layer as it is now. Collective.
void hc_usage_add_code(hc_usage *usage);
// Once enough has been seen, marks the atoms that were active less than `share` times as often as
// the mean atom.
void hc_usage_review(hc_usage *usage, double share);

// What the atom's Hebbian sum is multiplied by.
static inline float hc_step_size(const hc_atom_usage *atom) {
    return atom->squares > 0 ? (float)fmin(1 / atom->squares, FLT_MAX) : 0;
}

#endif
