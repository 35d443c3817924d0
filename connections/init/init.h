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
// Collective. Reads the file and the frame that two of the connection's parameters name.
// Without a `frame_param` it is the first frame.
bool hc_read_weight_file(hc_conn *conn, hc_weights *weights, const char *file_param,
                         const char *frame_param);

#endif
