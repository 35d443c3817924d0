#include "connections/hyper_conn.h"

#include "connections/init/init.h"

enum { MOST_ARBORS = 1 << 20 };

#define FIELD(member) HC_FIELD(hc_hyper, member)

const hc_param hc_hyper_params[] = {
    HC_INCLUDE(hc_weighted_params),
    {"numAxonalArbors", FIELD(base.conn.arbors), .number = 1, HC_BETWEEN(1, MOST_ARBORS),
     .help = "sets of weights, each with its delay"},
    HC_INCLUDE(hc_conn_delay_params),
    HC_INCLUDE(hc_patch_params),
    {"sharedWeights", FIELD(base.shared), .number = true,
     .help = "kernels repeat over the layer; false is refused in this version"},
    HC_INCLUDE(hc_conn_output_params),
    {"writeCompressedCheckpoints", FIELD(compress_checkpoints),
     .help = "one byte a weight in checkpoints, which makes resuming inexact"},
    {"weightInitType", FIELD(initializer), .family = HC_INIT_WEIGHTS, .flags = HC_REQUIRED,
     .help = "how the weights start"},
    {"normalizeMethod", FIELD(normalizer), .family = HC_NORMALIZER, .flags = HC_REQUIRED,
     .text = "none", .help = "how they are normalised, or \"none\""},
    {"plasticityFlag", FIELD(base.is_plastic), .number = true, .help = "the weights learn"},
    HC_INCLUDE_AT(hc_hyper, learning, hc_hebbian_params),
    HC_END,
};

bool hc_hyper_resolve(hc_object *object) {
    hc_hyper *self = (hc_hyper *)object;
    hc_weighted_conn *base = &self->base;
    if (!base->shared)
        return hc_fail_at(object, "sharedWeights", "sharedWeights = false is not in this version");
    self->weights = (hc_weights){.arbors = base->conn.arbors,
                                 .per_neuron = !base->shared,
                                 .column = object->column,
                                 .pre = base->conn.pre->domain,
                                 .post = base->conn.post->domain};
    return hc_weighted_geometry(base, &self->weights.geometry) &&
           hc_weighted_use(base, &self->weights) &&
           (!base->is_plastic || hc_hebbian_resolve(&self->learning, &base->conn));
}

unsigned hc_hyper_storage(const hc_hyper *self) {
    return HC_STATE_INITIAL | (self->compress_checkpoints ? HC_STATE_COMPRESSED : 0) |
           (self->base.is_plastic ? 0 : HC_STATE_UNCHANGING);
}

bool hc_hyper_allocate(hc_object *object) {
    hc_hyper *self = (hc_hyper *)object;
    hc_conn *conn = &self->base.conn;
    return hc_weights_allocate(&self->weights, &object->column->pool, object->column->kernels) &&
           hc_declare_weights(conn, "_W", &self->weights, hc_hyper_storage(self)) &&
           hc_conn_add_output(conn, "", &self->weights) &&
           (!self->base.is_plastic || hc_hebbian_allocate(&self->learning, hc_hyper_storage(self)));
}

bool hc_hyper_initialize(hc_object *object) {
    return hc_initialize_weights(((hc_hyper *)object)->initializer, (hc_conn *)object);
}

bool hc_hyper_restore(hc_object *object) {
    hc_hebbian_restore(&((hc_hyper *)object)->learning);
    return true;
}

void hc_hyper_normalize(hc_conn *conn) {
    hc_method *normalizer = ((hc_hyper *)conn)->normalizer;
    if (normalizer->type->apply)
        normalizer->type->apply(normalizer, &conn->object);
}

static void add_change(hc_conn *conn, const float *change) {
    conn->object.column->kernels->add_scaled(conn->arbors * hc_arbor_size(conn->weights), 1, change,
                                             hc_weights_write(conn->weights, 0));
}

static bool learn(hc_conn *conn) {
    hc_hyper *self = (hc_hyper *)conn;
    return self->base.is_plastic && hc_hebbian_learn(&self->learning, add_change);
}

const hc_conn_type hc_hyper_conn = {
    .type = {"HyPerConn", HC_CONNECTION, "Shared weights that learn by Hebb's rule.",
             sizeof(hc_hyper), hc_hyper_params, hc_hyper_resolve, hc_hyper_allocate,
             hc_hyper_initialize, .restore = hc_hyper_restore},
    .deliver = hc_weighted_deliver,
    .learn = learn,
    .normalize = hc_hyper_normalize,
};
