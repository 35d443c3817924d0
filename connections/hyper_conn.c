#include "connections/hyper_conn.h"

#include "base/limits.h"
#include "connections/init/init.h"
#include "connections/normalize/group.h"

#define FIELD(member) HC_FIELD(hc_hyper, member)

const hc_param hc_hyper_params[] = {
    HC_INCLUDE(hc_weighted_params),
    {"numAxonalArbors", FIELD(base.conn.arbors), .number = 1, HC_BETWEEN(1, HC_MOST_ARBORS),
     .help = "sets of weights, each with its delay"},
    HC_INCLUDE(hc_conn_delay_params),
    HC_INCLUDE(hc_patch_params),
    {"sharedWeights", FIELD(base.shared), .number = true,
     .help = "kernels repeat over the layer; false gives each pre neuron a patch"},
    HC_INCLUDE(hc_conn_output_params),
    {"writeCompressedCheckpoints", FIELD(compress_checkpoints),
     .help = "one byte a weight in checkpoints, which makes resuming inexact"},
    {"weightInitType", FIELD(initializer), .family = HC_INIT_WEIGHTS, .flags = HC_REQUIRED,
     .help = "how the weights start"},
    {"normalizeMethod", FIELD(base.normalizer), .family = HC_NORMALIZER, .flags = HC_REQUIRED,
     .text = "none", .help = "how they are normalised, or \"none\""},
    {"plasticityFlag", FIELD(base.is_plastic), .number = true, .help = "the weights learn"},
    HC_INCLUDE_AT(hc_hyper, learning, hc_hebbian_params),
    HC_END,
};

bool hc_hyper_resolve(hc_object *object) {
    hc_hyper *self = (hc_hyper *)object;
    hc_weighted_conn *base = &self->base;
    base->rule = &self->learning;
    self->weights = (hc_weights){.arbors = base->conn.arbors,
                                 .per_neuron = !base->shared,
                                 .column = object->column,
                                 .pre = base->conn.pre->domain,
                                 .post = base->conn.post->domain};
    return hc_weighted_geometry(base, &self->weights.geometry) &&
           hc_weighted_use(base, &self->weights) &&
           (!base->is_plastic || hc_hebbian_resolve(&self->learning, &base->conn));
}

bool hc_hyper_allocate(hc_object *object) {
    hc_hyper *self = (hc_hyper *)object;
    hc_conn *conn = &self->base.conn;
    unsigned storage = hc_weighted_storage(&self->base, self->compress_checkpoints);
    return hc_weights_allocate(&self->weights, &object->column->pool) &&
           hc_weighted_allocate(object) &&
           hc_declare_weights(&conn->object, "_W", &self->weights, storage) &&
           hc_conn_add_output(conn, "", &self->weights) &&
           (!self->base.is_plastic || hc_hebbian_allocate(&self->learning, storage));
}

bool hc_hyper_initialize(hc_object *object) {
    hc_hyper *self = (hc_hyper *)object;
    if (!hc_agree(object->column->grid.all,
                  hc_initialize_weights(self->initializer, &self->base.conn)))
        return false;
    hc_weighted_lend(&self->base);
    return true;
}

bool hc_hyper_restore(hc_object *object) {
    hc_hyper *self = (hc_hyper *)object;
    if (self->base.is_plastic)
        hc_hebbian_restore(&self->learning);
    return true;
}

bool hc_hyper_learn(hc_conn *conn) {
    hc_hyper *self = (hc_hyper *)conn;
    if (!self->base.is_plastic || !hc_hebbian_learn(&self->learning))
        return false;
    hc_weighted_lend(&self->base);
    return true;
}

const hc_conn_type hc_hyper_conn = {
    .type = {"HyPerConn", HC_CONNECTION, "Weights that learn by Hebb's rule.", sizeof(hc_hyper),
             hc_hyper_params, hc_hyper_resolve, hc_hyper_allocate, hc_hyper_initialize,
             .restore = hc_hyper_restore},
    HC_WEIGHTED_DELIVERY,
    .learn = hc_hyper_learn,
    .normalize = hc_weighted_normalize,
};
