#include "connections/weighted.h"

typedef struct {
    hc_weighted_conn base;
    hc_weights weights;
} transpose_conn;

static const hc_param params[] = {
    HC_INCLUDE(hc_weighted_params),
    HC_INCLUDE(hc_conn_delay_params),
    HC_INCLUDE(hc_conn_output_params),
    HC_INCLUDE(hc_borrower_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    transpose_conn *self = (transpose_conn *)object;
    hc_conn *conn = &self->base.conn, *original = self->base.original;
    if (!hc_weighted_borrow(&self->base, conn->post, conn->pre))
        return false;
    hc_layer_tie_halos(conn->pre, original->post);
    hc_layer_tie_halos(conn->post, original->pre);
    self->weights = (hc_weights){.geometry = hc_reverse_geometry(&original->weights->geometry),
                                 .arbors = original->arbors,
                                 .transpose_of = original->weights};
    return hc_weighted_use(&self->base, &self->weights);
}

static bool allocate(hc_object *object) {
    transpose_conn *self = (transpose_conn *)object;
    hc_conn *conn = &self->base.conn;
    unsigned flags = HC_STATE_WRITE_ONLY | (self->base.is_plastic ? 0 : HC_STATE_UNCHANGING);
    return hc_weights_allocate(&self->weights, &object->column->pool, object->column->kernels) &&
           hc_conn_add_output(conn, "", &self->weights) &&
           (conn->output.step < 0 || hc_declare_weights(conn, "_W", &self->weights, flags));
}

const hc_conn_type hc_transpose_conn = {
    .type = {"TransposeConn", HC_CONNECTION,
             "Delivers backwards through another connection's weights.", sizeof(transpose_conn),
             params, resolve, .allocate = allocate},
    .deliver = hc_weighted_deliver,
};
