// What Conv3DConn and TransposeConv3DConn share: a convolution plan, and the views that feed it on
// any layout. The transposed one is the same plan, with forward and backward-data exchanged.
#ifndef HC_CONNECTIONS_TRAINABLE_CONVOLUTION_H
#define HC_CONNECTIONS_TRAINABLE_CONVOLUTION_H

#include "connections/trainable/trainable.h"
#include "mpi/view.h"

typedef struct {
    hc_trainable base;
    bool is_transposed;
    hc_conv_problem problem; // the type's `resolve` sets its geometry, dilation and pool

    hc_conv_plan *plan;
    hc_conv_arena arena; // that of the column's last convolution serves them all,
    hc_view_room room;   // as does its room for the views of the backward passes
    // For each pass, what it reads of the plan's input, output and argmax, or NULL.
    struct {
        hc_view *x, *y, *argmax;
    } views[HC_PASSES];
    hc_tensor argmax; // laid out like the post layer's gradient
    hc_halo_plan *argmax_halo;

    // It delivers tile by tile, or straight to the post layer's potential, or else through `sums`.
    bool is_tiled, sets_potential;
    hc_conv_job delivery;
} hc_convolution;

// The layers that are the plan's input and its output.
hc_layer *hc_convolution_input(const hc_convolution *self);
hc_layer *hc_convolution_output(const hc_convolution *self);

// The rest of a type's `resolve`, and its other operations.
bool hc_convolution_resolve(hc_convolution *self);
bool hc_convolution_allocate(hc_object *object);
void hc_convolution_prepare(hc_conn *conn);
void hc_convolution_deliver(const hc_conn *conn, const hc_delivery *order);
hc_tiling hc_convolution_tiling(const hc_conn *conn);
double hc_convolution_flop(const hc_conn *conn);
void hc_convolution_backpropagate(hc_backward *step);

#endif
