// Sums and maxima over the windows of a connection's post neurons, on any layout.
#ifndef HC_CONNECTIONS_POOLING_WINDOWS_H
#define HC_CONNECTIONS_POOLING_WINDOWS_H

#include "column/interface/conn.h"
#include "kernels/pooling/interface.h"

// The one window of a broadcast post layer is the whole pre layer, on all ranks.
typedef struct {
    int bands;        // of rows, in a slice
    float *partial;   // each band's result for each x and feature
    int32_t *rows;    // the row in the band that won
    double *totals;   // for each batch element and feature
    int64_t *winners; // their extended indices
    int64_t *keys, *own_keys;
} hc_whole_window;

typedef struct {
    const hc_conn *conn;
    hc_geometry reach; // by which a post neuron reaches its pre neurons
    hc_window_rule rule;
    float gain;
    hc_tensor *indices; // gets the winners' extended indices, if it is not NULL

    int32_t *places;        // of the winners in their windows, for the post subdomain
    int64_t *place_indices; // for each place, its index less that of the window's corner
    hc_whole_window whole;
} hc_windows;

static inline bool hc_pools_whole_layer(const hc_windows *windows) {
    return windows->conn->post->domain.replicated && !windows->conn->pre->domain.replicated;
}

// Where the window of a post pixel begins, in the pre subdomain.
static inline hc_point hc_window_corner(const hc_windows *windows, hc_point post) {
    hc_point corner;
    for (int a = 0; a < HC_AXES; a++)
        corner.at[a] = hc_head(windows->reach.axis[a], post.at[a]);
    return corner;
}

// The members down to `indices` must be set.
bool hc_windows_allocate(hc_windows *self);
// Collective.
void hc_windows_prepare(hc_windows *self);
void hc_windows_deliver(const hc_windows *self, const hc_delivery *order);
// Collective.
void hc_windows_backpropagate(const hc_windows *windows, hc_backward *job);

bool hc_whole_window_allocate(hc_windows *windows);
void hc_whole_window_pool(hc_windows *windows);

#endif
