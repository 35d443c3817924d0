// CloneConn, and PlasticCloneConn, whose layers take part in the original's learning.
#include "connections/hebbian.h"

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
    conn->output.step = -1;
    if (!hc_weighted_borrow(self, conn->pre, conn->post))
        return false;
    hc_layer_tie_halos(conn->pre, self->original->pre);
    if (self->prefers_gather)
        hc_layer_tie_halos(conn->post, self->original->post);
    return hc_weighted_use(self, self->original->weights);
}

// In steps. A connection's delay_steps are not known yet while it is being resolved.
static double longest_delay(const hc_conn *conn) {
    double longest = 0;
    for (int i = 0; i < conn->delay.count; i++)
        longest = fmax(longest, conn->delay.values[i]);
    return nearbyint(longest / conn->object.column->dt);
}

static bool learns_further_back(const hc_weighted_conn *self) {
    return self->is_plastic && self->conn.pre != self->original->pre &&
           longest_delay(&self->conn) < longest_delay(self->original);
}

static bool resolve_plastic(hc_object *object) {
    hc_weighted_conn *self = (hc_weighted_conn *)object;
    if (!resolve(object))
        return false;
    const hc_weighted_conn *original = (hc_weighted_conn *)self->original;
    if (!original->rule)
        return hc_fail_at(object, "originalConnName",
                          "originalConnName = \"%s\" names a %s, but must name a HyPerConn or a "
                          "MomentumConn",
                          original->conn.object.name, original->conn.object.type->keyword);
    hc_layer_tie_halos(self->conn.post, original->conn.post);
    self->conn.pre->history.may_be_stored_shallow |= learns_further_back(self);
    return !original->is_plastic || hc_hebbian_add_source(original->rule, &self->conn);
}

const hc_conn_type hc_clone_conn = {
    .type = {"CloneConn", HC_CONNECTION, "Delivers through another connection's weights.",
             sizeof(hc_weighted_conn), params, resolve, hc_weighted_allocate},
    HC_WEIGHTED_DELIVERY,
};

const hc_conn_type hc_plastic_clone_conn = {
    .type = {"PlasticCloneConn", HC_CONNECTION,
             "A CloneConn whose layers add to the original's learning.", sizeof(hc_weighted_conn),
             params, resolve_plastic, hc_weighted_allocate},
    HC_WEIGHTED_DELIVERY,
};
