#include "connections/weighted.h"

static const hc_param params[] = {
    HC_INCLUDE(hc_weighted_params),
    HC_INCLUDE(hc_conn_delay_params),
    {"writeStep", HC_FIELD(hc_conn, output.step), .number = -1, .flags = HC_UNPRINTED,
     .help = "a clone writes no file"},
    HC_INCLUDE(hc_borrower_params),
    HC_END,
};

static bool resolve(hc_object *object) {
    hc_weighted_conn *self = (hc_weighted_conn *)object;
    hc_conn *conn = &self->conn;
    if (conn->output.step >= 0)
        hc_warn_at(object, "writeStep", "writeStep is ignored: the original writes these weights");
    if (!hc_weighted_borrow(self, conn->pre, conn->post))
        return false;
    hc_layer_tie_halos(conn->pre, self->original->pre);
    if (self->prefers_gather)
        hc_layer_tie_halos(conn->post, self->original->post);
    return hc_weighted_use(self, self->original->weights);
}

const hc_conn_type hc_clone_conn = {
    .type = {"CloneConn", HC_CONNECTION, "Delivers through another connection's weights.",
             sizeof(hc_weighted_conn), params, .resolve = resolve},
    .deliver = hc_weighted_deliver,
};
