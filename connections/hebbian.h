// The Hebbian change of shared weights, dWMax * pre * post, and when it is applied.
#ifndef HC_CONNECTIONS_HEBBIAN_H
#define HC_CONNECTIONS_HEBBIAN_H

#include "connections/weighted.h"

typedef struct {
    hc_trigger trigger;
    double period, first_time;
    bool immediate, averages, combines;
    float first_rate, decay_factor;
    int decay_interval;

    hc_conn *conn;
    double last_time, next_time;
    int64_t updates;
    float rate;
    hc_weights change;
    hc_tensor scratch, ones;
    double *totals;
} hc_hebbian;

// Read only if plasticityFlag, which comes before them, is set.
extern const hc_param hc_hebbian_params[];

bool hc_hebbian_resolve(hc_hebbian *rule, hc_conn *conn);
// `storage` holds the flags for weights in a checkpoint.
bool hc_hebbian_allocate(hc_hebbian *rule, unsigned storage);
void hc_hebbian_restore(hc_hebbian *rule);
// If an update is due, has `apply` add the change to the weights, and returns true. Collective.
bool hc_hebbian_learn(hc_hebbian *rule, void (*apply)(hc_conn *conn, const float *change));

#endif
