// The Hebbian change of weights, dWMax * pre * post, and when it is applied.
#ifndef HC_CONNECTIONS_HEBBIAN_H
#define HC_CONNECTIONS_HEBBIAN_H

#include "connections/correlation.h"
#include "connections/patches/pairs.h"
#include "connections/weighted.h"

// Applies the change to the weights from `first` up to `end`, counted over all arbors. Runs on
// many threads at once.
typedef void hc_apply_change(const hc_conn *conn, int64_t first, int64_t end, const float *change,
                             float *weights);

typedef struct hc_hebbian {
    hc_trigger trigger;
    double period, first_time;
    bool immediate, averages, combines;
    float first_rate, decay_factor;
    int decay_interval;

    hc_apply_change *apply; // NULL adds the change as it is; a type sets it as it resolves
    hc_conn *conn;
    hc_list sources; // the connections whose layers form pairs: its own, and plastic clones
    double last_time, next_time;
    int64_t updates;
    float rate;
    hc_weights change;
    hc_correlation correlation;
    hc_pairs pairs;
} hc_hebbian;

// The rule's parameters. They are read only if plasticityFlag, which comes before them, is set.
extern const hc_param hc_hebbian_params[];

bool hc_hebbian_resolve(hc_hebbian *rule, hc_conn *conn);
// Has the layers of another connection, which are shaped like its own, add their pairs.
bool hc_hebbian_add_source(hc_hebbian *rule, hc_conn *conn);
// `storage` holds the flags for weights in a checkpoint.
bool hc_hebbian_allocate(hc_hebbian *rule, unsigned storage);
void hc_hebbian_restore(hc_hebbian *rule);
// Changes the weights if an update is due, and says whether it was. Collective.
bool hc_hebbian_learn(hc_hebbian *rule);

#endif
