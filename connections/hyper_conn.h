// A connection that owns weights. Types with another way to apply a change start with this.
#ifndef HC_CONNECTIONS_HYPER_CONN_H
#define HC_CONNECTIONS_HYPER_CONN_H

#include "connections/hebbian.h"

typedef struct {
    hc_weighted_conn base;
    bool compress_checkpoints;
    hc_method *initializer;
    hc_hebbian learning;
    hc_weights weights;
} hc_hyper;

extern const hc_param hc_hyper_params[];

// The operations of HyPerConn, which such a type takes over or calls from its own.
bool hc_hyper_resolve(hc_object *object);
bool hc_hyper_allocate(hc_object *object);
bool hc_hyper_initialize(hc_object *object);
bool hc_hyper_restore(hc_object *object);
bool hc_hyper_learn(hc_conn *conn);

#endif
