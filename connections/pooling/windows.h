// Sums and maxima over the windows of a connection's post neurons, on any layout.
#ifndef HC_CONNECTIONS_POOLING_WINDOWS_H
#define HC_CONNECTIONS_POOLING_WINDOWS_H

#include "connections/pooling/stencil.h"
#include "connections/weighted.h"
#include "kernels/pooling/interface.h"

// The one window of a broadcast post layer is the whole pre layer, on all ranks.
typedef struct {
    int bands;      // of rows, in a slice
    double *totals; // for each batch element and feature
    hc_sums sums;
    // For maxima:
    float *partial;  // each band's result for each x and feature
    int32_t *rows;   // the row in the band that won
    int64_t *argmax; // the extended indices of the totals
    int64_t *keys, *own_keys;
} hc_whole_window;

typedef enum { HC_MAX_POOLING, HC_SUM_POOLING, HC_AVERAGE_POOLING } hc_pooling_kind;

// A PoolingConn, or the transpose of a sum or an average, which pools the other way.
typedef struct {
    hc_weighted_conn base;
    const char *kind_as_given;
    bool needs_indices;
    hc_layer *index_layer;
    hc_pooling_kind kind;
    hc_geometry geometry; // by which a pre neuron reaches its post neurons
    hc_geometry reach;    // by which a post neuron reaches its pre neurons
    hc_window_rule rule;
    float gain;
    hc_tensor *indices; // gets the maxima's extended indices, if it is not NULL

    int32_t *places;        // of the maxima in their windows, for the post subdomain
    int64_t *place_indices; // for each place, its index less that of the window's corner
    hc_whole_window whole;
    hc_adjoint_stencil adjoint;
} hc_pooling;

static inline bool hc_pools_whole_layer(const hc_pooling *windows) {
    return windows->base.conn.post->domain.replicated && !windows->base.conn.pre->domain.replicated;
}

extern const hc_conn_type hc_pooling_conn;

// Sets the reach, and the rule and gain of a sum or an average, from `kind`.
void hc_windows_resolve(hc_pooling *self, hc_geometry reach);
// The operations of a connection's type.
bool hc_windows_allocate(hc_object *object);
void hc_windows_prepare(hc_conn *conn);
void hc_windows_deliver(const hc_conn *conn, const hc_delivery *order);
bool hc_windows_allocate_gradient(hc_pooling *self);
void hc_windows_backpropagate(hc_backward *job);
void hc_windows_backpropagate_row(const hc_backward *job, const hc_row *row, float *gradient);

// The parts of those for a broadcast post layer. The second is collective.
bool hc_whole_window_allocate(hc_pooling *windows);
void hc_whole_window_pool(hc_pooling *windows);

#endif
