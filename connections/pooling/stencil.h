// Stencils: each pixel of one layer takes a few pixels of another, feature by feature. The taps are
// the product of a list for each axis, in global coordinates, so sizes and layouts may be any.
// A resampling is a stencil, and so is the gradient of a resampling or a pooling.
#ifndef HC_CONNECTIONS_POOLING_STENCIL_H
#define HC_CONNECTIONS_POOLING_STENCIL_H

#include "column/interface/conn.h"
#include "mpi/view.h"

typedef struct {
    int pixel;
    float weight;
    int place; // its number in the window, as in hc_pool_row, if the other axes' are 0
} hc_tap;

// Sets the pixel and the weight of tap number `index` of a post pixel. False if it has no more. A
// pixel beyond the pre layer's edge is mirrored or wrapped as that layer asks, or else left out.
typedef bool hc_window(const hc_conn *conn, int axis, int post, int index, hc_tap *tap);

typedef struct {
    const hc_layer *target;
    struct {
        int64_t *first; // of each target pixel's taps, and one more
        hc_tap *taps;
    } axis[HC_AXES];
    hc_view *view;
    hc_tensor values; // the source's, from the last fill
} hc_stencil;

// The stencil by which the post layer takes from the pre layer. Not collective.
bool hc_stencil_create(hc_stencil *stencil, const hc_conn *conn, hc_window *window);
// Collective.
void hc_stencil_fill(hc_stencil *stencil, const hc_tensor *source);
// Both add scale times the result to a row of the target's subdomain. `places` is also a row, and
// gets the place of each first maximum.
void hc_stencil_add_sums(const hc_stencil *stencil, const hc_row *row, float scale, float *result);
void hc_stencil_add_maxima(const hc_stencil *stencil, const hc_row *row, float scale, float *result,
                           int32_t *places);

// The adjoint, which takes the post layer's gradient back.
typedef struct {
    hc_stencil stencil;
    hc_view *places_view; // only for a maximum
    hc_tensor own_places, places;
} hc_adjoint_stencil;

// `places` are those of the post subdomain's maxima, or NULL for a sum. Not collective.
bool hc_adjoint_create(hc_adjoint_stencil *adjoint, const hc_conn *conn, hc_window *window,
                       int32_t *places);
// What a connection's `backpropagate` and `backpropagate_row` do.
void hc_adjoint_fill(hc_adjoint_stencil *adjoint, const hc_backward *job);
void hc_adjoint_row(const hc_adjoint_stencil *adjoint, const hc_backward *job, const hc_row *row,
                    float *gradient);

#endif
