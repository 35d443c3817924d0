// TransposeConn, and FeedbackConn, which takes the original's own layers.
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

static const hc_param feedback_params[] = {
    HC_INCLUDE(hc_initial_state_params), HC_INCLUDE(hc_delivery_params),
    HC_INCLUDE(hc_conn_delay_params),    HC_INCLUDE(hc_conn_output_params),
    HC_INCLUDE(hc_borrower_params),      HC_END,
};

static bool reverse_layers(hc_conn *conn) {
    hc_conn *original = ((hc_weighted_conn *)conn)->original;
    if (!hc_resolve(&original->object))
        return false;
    conn->pre = original->post;
    conn->post = original->pre;
    return true;
}

static bool resolve(hc_object *object) {
    transpose_conn *self = (transpose_conn *)object;
    hc_conn *conn = &self->base.conn, *original = self->base.original;
    if (!hc_weighted_borrow(&self->base, conn->post, conn->pre))
        return false;
    hc_layer_tie_halos(conn->pre, original->post);
    hc_layer_tie_halos(conn->post, original->pre);
    // Turned twice, they are the first weights again, with the patches outside the layer too.
    if (original->weights->transpose_of)
        return hc_weighted_use(&self->base, original->weights->transpose_of);
    self->weights = hc_weights_like(original->weights);
    self->weights.geometry = hc_reverse_geometry(&original->weights->geometry);
    self->weights.pre = original->weights->post;
    self->weights.post = original->weights->pre;
    self->weights.transpose_of = original->weights;
    return hc_weighted_use(&self->base, &self->weights);
}

static bool allocate(hc_object *object) {
    transpose_conn *self = (transpose_conn *)object;
    hc_conn *conn = &self->base.conn;
    unsigned flags = HC_STATE_WRITE_ONLY | (self->base.is_plastic ? 0 : HC_STATE_UNCHANGING);
    return (conn->weights != &self->weights ||
            hc_weights_allocate(&self->weights, &object->column->pool)) &&
           hc_weighted_allocate(object) && hc_conn_add_output(conn, "", conn->weights) &&
           (conn->output.step < 0 || hc_declare_weights(&conn->object, "_W", conn->weights, flags));
}

const hc_conn_type hc_transpose_conn = {
    .type = {"TransposeConn", HC_CONNECTION,
             "Delivers backwards through another connection's weights.", sizeof(transpose_conn),
             params, resolve, allocate},
    HC_WEIGHTED_DELIVERY,
};

const hc_conn_type hc_feedback_conn = {
    .type = {"FeedbackConn", HC_CONNECTION,
             "A TransposeConn from the original's post layer to its pre layer.",
             sizeof(transpose_conn), feedback_params, resolve, allocate},
    .find_layers = reverse_layers,
    HC_WEIGHTED_DELIVERY,
};
