// Weight initialisers. Any of them gives way to a file.
#ifndef HC_CONNECTIONS_INIT_INIT_H
#define HC_CONNECTIONS_INIT_INIT_H

#include "column/interface/conn.h"

typedef struct {
    hc_method method;
    const char *file;
    int frame;
} hc_weight_init;

extern const hc_param hc_weight_init_params[];

// Collective.
bool hc_initialize_weights(hc_method *method, hc_conn *conn);

#endif
