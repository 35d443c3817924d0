// PoolingConn, as its transpose sees it.
#ifndef HC_CONNECTIONS_POOLING_POOLING_CONN_H
#define HC_CONNECTIONS_POOLING_POOLING_CONN_H

#include "connections/pooling/windows.h"
#include "connections/weighted.h"

typedef enum { HC_MAX_POOLING, HC_SUM_POOLING, HC_AVERAGE_POOLING } hc_pooling_kind;

typedef struct {
    hc_weighted_conn base;
    const char *kind_as_given;
    bool needs_indices;
    hc_layer *index_layer;
    hc_pooling_kind kind;
    hc_geometry geometry;
    hc_windows windows;
} hc_pooling;

extern const hc_conn_type hc_pooling_conn;

#endif
